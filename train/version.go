package train

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
)

// pickVersion settles the version of a game that has several. It is that of the checkpoint from which the run goes on
// or starts. Without one it is the user's, or else the newest.
func (c *Config) pickVersion(game env.Definition, saved *checkpoints.Checkpoint) error {
	if !slices.ContainsFunc(game.Options, func(o env.Option) bool { return o.Name == env.VersionSetting }) {
		return nil
	}
	instance, err := game.Make(c.Set)
	if err != nil {
		return err
	}
	defer closeGame(instance)
	if saved == nil && c.From != "" {
		if saved, err = checkpoints.Open(c.From, game.Name); err != nil {
			return err
		}
	}
	_, given := c.Set[env.VersionSetting]
	spec := instance.Spec()
	version := spec.FeatureVersion
	if saved != nil && saved.Fits(spec) == nil { // and if it does not fit, the trainer says why
		version = saved.Info.FeatureVersion
	} else if n := len(spec.Versions); n > 0 && saved == nil && !given && c.Version > 1 {
		version = spec.Versions[n-1].FeatureVersion
	}
	switch {
	case version == spec.FeatureVersion:
	case given:
		return fmt.Errorf("the checkpoint plays version %d of %s, but %s is set to %d", version, spec.Name, env.VersionSetting, spec.FeatureVersion)
	default:
		c.Set = c.Set.With(env.Settings{env.VersionSetting: strconv.Itoa(version)})
	}
	return nil
}
