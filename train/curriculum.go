package train

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/rollout"
	"github.com/dashgym/dashgym/train/internal/teacher"
)

// This file turns a run's settings into its curriculum.

func (t *trainer) newCurriculum(instance env.Game) (curriculum.Curriculum, error) {
	c := t.config
	if c.Demonstrations != "" {
		recorded, err := teacher.Read(t.game, instance, c.Demonstrations)
		return curriculum.Among(recorded.Levels), err
	}
	switch c.Curriculum {
	case "stages":
		return curriculum.NewStages(curriculum.StagesConfig{
			Game: t.game, Settings: t.game.TrainingSettings(c.Set), Counters: t.spec.Counters,
			Stages: c.Stages, Mix: c.StageMix, Window: c.StageWindow,
		}), nil
	case "ranges":
		ranges, err := c.ranges(t.game)
		return curriculum.Uniform(t.game, ranges, c.RangeShare), err
	case "learnability":
		ranges, err := c.ranges(t.game)
		goal := curriculum.Goal{Counter: slices.Index(t.spec.Counters, c.SuccessMetric), Least: c.Success}
		return curriculum.Learnability(t.game, ranges, c.RangeShare, goal, hashrand.Uint64(c.Seed, rollout.ForTasks)), err
	case "replay":
		return curriculum.LevelReplay(t.game, c.ReplayShare, c.ReplayLevels), nil
	}
	return curriculum.None(t.game), nil
}

func (c *Config) ranges(game env.Definition) (curriculum.Ranges, error) {
	ranges, err := curriculum.ParseRanges(game, game.TrainingSettings(c.Set), c.Ranges)
	if err != nil {
		return ranges, fmt.Errorf("ranges: %w", err)
	}
	if !ranges.Varies() {
		return ranges, fmt.Errorf("the curriculum %s needs ranges of %s's settings: give --range KEY=LOW..HIGH", c.Curriculum, game.Name)
	}
	return ranges, nil
}

func (c *Config) checkCurriculum(game env.Definition, spec env.Spec) error {
	switch c.Curriculum {
	case "stages":
		return c.checkStages(game, spec)
	case "ranges", "learnability":
		if metrics := append([]string{"score"}, spec.Counters...); c.SuccessMetric != "" && !slices.Contains(metrics, c.SuccessMetric) {
			return suggest.Unknown("success_metric", c.SuccessMetric, metrics)
		}
		_, err := c.ranges(game)
		return err
	}
	return nil
}

func (c *Config) checkStages(game env.Definition, spec env.Spec) error {
	stages := c.Stages
	if len(stages) == 0 {
		return fmt.Errorf("%s has no stages of its own: write some in the config file", game.Name)
	}
	metrics := append([]string{"score"}, spec.Counters...)
	for i, stage := range stages {
		_, err := curriculum.ParseRanges(game, game.TrainingSettings(c.Set), stage.Settings)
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
