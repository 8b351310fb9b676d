package train

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
)

// maxRollout keeps the steps of one update within a few gigabytes.
const maxRollout = 1 << 22

// Check returns an error if the game cannot be trained with these settings.
func (c *Config) Check(game env.Definition) error {
	if err := c.checkRanges(); err != nil {
		return err
	}
	instance, err := game.New(game.Training.With(c.Set))
	if err != nil {
		return err
	}
	spec := instance.Spec()
	_, canCopy := instance.(env.Copier)
	algos, curricula := []string{"ppo", "expert"}, []string{"none", "stages", "replay"}
	switch {
	case c.Game != game.Name:
		return fmt.Errorf("the settings are for %q, not %q", c.Game, game.Name)
	case spec.Seats == 1 && len(c.Opponents) > 0:
		return fmt.Errorf("%s has one seat, so it has no opponents", game.Name)
	case spec.Seats > 1 && spec.Seats == spec.TeamSize():
		return fmt.Errorf("%s needs at least two sides to be trained", game.Name)
	case c.SelfShare+c.PastShare > 1+1e-9:
		return fmt.Errorf("self_share and past_share add up to %g: the limit is 1", c.SelfShare+c.PastShare)
	case (c.Steps > 0) == (c.Minutes > 0):
		return errors.New("give either steps or minutes, above 0")
	case c.Envs*c.Horizon > maxRollout:
		return fmt.Errorf("envs times horizon is %d: the limit is %d", c.Envs*c.Horizon, maxRollout)
	case !slices.Contains(algos, c.Algo):
		return suggest.Unknown("algo", c.Algo, algos)
	case c.Algo == "expert" && (!canCopy || spec.Seats > 1):
		return fmt.Errorf("%s cannot be searched, which expert iteration needs", game.Name)
	case !slices.Contains(curricula, c.Curriculum):
		return suggest.Unknown("curriculum", c.Curriculum, curricula)
	}
	if err := c.shape(spec).Check(); err != nil {
		return fmt.Errorf("hidden: %w", err)
	}
	if c.Curriculum == "stages" {
		return checkStages(c.Stages, game, spec)
	}
	return nil
}

func (c *Config) shape(spec env.Spec) nn.Shape {
	return nn.Shape{Features: spec.Features, Hidden: c.Hidden, Actions: spec.Actions}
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

func checkStages(stages []env.Stage, game env.Definition, spec env.Spec) error {
	if len(stages) == 0 {
		return fmt.Errorf("%s has no stages of its own: write some in the config file", game.Name)
	}
	metrics := append([]string{"score"}, spec.Counters...)
	for i, stage := range stages {
		err := game.Options.Check(stage.Settings)
		switch {
		case stage.Name == "":
			err = errors.New(`it has no "name"`)
		case stage.Metric != "" && !slices.Contains(metrics, stage.Metric):
			err = suggest.Unknown("metric", stage.Metric, metrics)
		case stage.MaxSteps < 0:
			err = errors.New(`"max_steps" is negative`)
		case i < len(stages)-1 && stage.Metric == "" && stage.Promote == 0 && stage.MaxSteps == 0:
			err = errors.New(`it never ends: give it "promote" or "max_steps"`)
		}
		if err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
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
