package train

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
)

// These keep the samples of one update within a few gigabytes.
const (
	maxRollout      = 1 << 22
	maxRolloutBytes = 4 << 30
)

// Check returns an error if the game cannot be trained with these settings.
func (c *Config) Check(game env.Definition) error {
	if err := c.checkRanges(); err != nil {
		return err
	}
	instance, err := game.Make(game.TrainingSettings(c.Set))
	if err != nil {
		return err
	}
	defer closeGame(instance)
	spec, err := c.spec(instance)
	if err != nil {
		return err
	}
	curricula, optimisers := []string{"none", "stages", "learnability", "ranges", "replay"}, []string{"adam", "soap"}
	switch {
	case c.Game != game.Name:
		return fmt.Errorf("the settings are for %q, not %q", c.Game, game.Name)
	case spec.Seats == 1 && len(c.Opponents) > 0:
		return fmt.Errorf("%s has one seat, so it has no opponents", game.Name)
	case spec.Seats > 1 && spec.Seats == spec.TeamSize():
		return fmt.Errorf("%s needs at least two sides to be trained", game.Name)
	case c.SelfShare+c.PastShare > 1+1e-9:
		return fmt.Errorf("self_share and past_share add up to %g: the limit is 1", c.SelfShare+c.PastShare)
	case spec.Seats == 1 && c.ExploiterSteps > 0:
		return fmt.Errorf("%s has one seat, so it has no exploiters", game.Name)
	case c.ExploiterSteps > 0 && c.ExploiterEffort == 0:
		return errors.New("exploiter_steps needs an exploiter_effort above 0")
	case (c.Steps > 0) == (c.Minutes > 0):
		return errors.New("give either steps or minutes, above 0")
	case c.Optimiser != "" && !slices.Contains(optimisers, c.Optimiser):
		return suggest.Unknown("optimiser", c.Optimiser, optimisers)
	case c.Beta2 > 0 && c.Beta2 < 0.9:
		return fmt.Errorf("beta2 is %v: want 0.9 or more", c.Beta2)
	case !slices.Contains(curricula, c.Curriculum):
		return suggest.Unknown("curriculum", c.Curriculum, curricula)
	}
	if err := c.checkTeacher(); err != nil {
		return err
	}
	if _, err := newAlgorithm(*c, instance); err != nil {
		return err
	}
	if err := checkFatal(instance); err != nil && c.FatalWeight > 0 {
		return err
	}
	if err := c.shape(spec).Check(); err != nil {
		return fmt.Errorf("the network (hidden, memory, inputs): %w", err)
	}
	if err := c.checkRolloutSize(spec); err != nil {
		return err
	}
	return c.checkCurriculum(game, spec)
}

func closeGame(game env.Game) {
	if closer, ok := game.(io.Closer); ok {
		_ = closer.Close() // it was only looked at
	}
}

// spec returns the game's spec, with the views in use that the settings ask for.
func (c *Config) spec(game env.Game) (env.Spec, error) {
	inputs, err := env.ParseInputs(c.Inputs)
	if err != nil {
		return env.Spec{}, err
	}
	return game.Spec().Using(inputs)
}

func (c *Config) shape(spec env.Spec) nn.Shape {
	return nn.ShapeFor(spec, c.Hidden, c.Memory, c.Network)
}

func (c *Config) checkRolloutSize(spec env.Spec) error {
	seen := env.NewObservation(spec)
	size := int(unsafe.Sizeof(Sample{})) + 2*cap(seen.Features) + len(seen.Legal) + len(seen.Cells) +
		4*(len(seen.Values)+len(seen.Channels)+c.Memory)
	if limit := min(maxRollout, maxRolloutBytes/size); c.Envs*c.Horizon > limit {
		return fmt.Errorf("envs times horizon is %d: the limit is %d for samples of %d bytes", c.Envs*c.Horizon, limit, size)
	}
	return nil
}

func (c *Config) checkRanges() error {
	for field, value := range reflect.ValueOf(*c).Fields() {
		var low, high float64
		if _, err := fmt.Sscanf(field.Tag.Get("range"), "%g,%g", &low, &high); err != nil {
			continue
		}
		if x := value.Convert(reflect.TypeFor[float64]()).Float(); !(x >= low && x <= high) {
			return fmt.Errorf("%s is %v: want %g to %g", keyOf(field), value, low, high)
		}
	}
	return nil
}

// checkResumes returns an error if c changes a setting that a saved run has to keep.
func (c *Config) checkResumes(saved *Config) error {
	for field, value := range reflect.ValueOf(*c).Fields() {
		now, then := fmt.Sprint(value), fmt.Sprint(reflect.ValueOf(*saved).FieldByIndex(field.Index))
		if field.Tag.Get("resume") == "" && now != then {
			return fmt.Errorf("%s cannot change from %.60q to %.60q in a resumed run: start a new run from this one with --from",
				keyOf(field), then, now)
		}
	}
	return nil
}
