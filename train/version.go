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
	} else if n := len(spec.Versions); n > 0 && saved == nil && c.Version > 1 {
		if !given {
			version = spec.Versions[n-1].FeatureVersion
		}
		recognised := c.recognisedVersion(spec, version)
		if given && recognised != version {
			return fmt.Errorf("a network on these inputs has the same sizes in versions %d and %d of %s, and would be played in the first: leave out %s",
				recognised, version, spec.Name, env.VersionSetting)
		}
		version = recognised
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

// recognisedVersion returns the version in which a new network for the given one would be played. That is an older one
// if they differ only in a view that the network does not see.
func (c *Config) recognisedVersion(spec env.Spec, version int) int {
	inputs, _ := env.ParseInputs(c.Inputs)
	seen, err := spec.InVersion(version).Using(inputs)
	if err != nil { // which the trainer reports
		return version
	}
	return c.shape(seen).Version(spec.InVersion(spec.Versions[0].FeatureVersion))
}
