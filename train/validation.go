package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

const (
	curvePoints = 20
	// stepsPerValidationStep is how many steps of training pay for one of validation. They are counted in steps and not
	// in seconds so that runs repeat. A group of games is much cheaper in training's batches than alone in validation.
	stepsPerValidationStep      = 50
	groupStepsPerValidationStep = 250
	// longestGap is the most steps between validations, if there is time, however large the budget.
	longestGap = 10_000_000
	// keptGap is the fewest steps between the checkpoints that partial validations add to the history.
	keptGap = 2_000_000
	// validationGrace is how long a validation may go on after the run has been told to stop.
	validationGrace = 2 * time.Second
)

// A validationSchedule spreads a run's validations so that it has a curve, at a small share of its time. Where there is
// no time for all the levels, it plays the next few in turn.
type validationSchedule struct {
	Credit     float64 `json:"credit"`      // the steps that validation may play
	LevelSteps float64 `json:"level_steps"` // about how many a level takes
	NextLevel  int     `json:"next_level"`
	Validated  int64   `json:"validated"` // the step of the run at which it last was
	Kept       int64   `json:"kept"`      // and at which a checkpoint last went into the history

	asked float64 // by [Run.ValidateAt], which is not saved
}

// ValidateAt asks for a validation on all the levels after the first update that has spent this share of the budget,
// so that runs can be compared there.
func (r *Run) ValidateAt(share float64) { r.trainer.state.Validation.asked = share }

// levelsDue returns how many levels to validate on after an update, which began at the progress given.
func (t *trainer) levelsDue(before Progress, played *rollout.Rollout, metrics Metrics) int {
	v, all, done := &t.state.Validation, t.config.ValidationSeeds, t.done()
	if v.asked > 0 && done >= v.asked {
		v.asked = 0
		return all
	}
	if every := t.config.ValidateEvery; done >= 1 || every > 0 && t.state.Steps/every > before.Steps/every {
		return all
	} else if every > 0 {
		return 0
	}
	price := float64(stepsPerValidationStep)
	if t.game.NewGroup != nil {
		price = groupStepsPerValidationStep
	}
	v.Credit += float64(played.Steps) / price
	v.LevelSteps = max(v.LevelSteps, metrics["episode_length"])
	levels := 0
	if v.LevelSteps > 0 {
		levels = int(min(float64(all), max(0, v.Credit/v.LevelSteps)))
	}
	passed := func(marks float64) bool { return int(done*marks) > int(before.Done*marks) }
	switch {
	case passed(4): // even the shortest run has a few points
		return max(1, levels)
	case passed(curvePoints), levels == all && t.state.Steps-v.Validated >= longestGap:
		return levels
	}
	return 0
}

// validationLevels returns the first validation levels that can be played.
func validationLevels(game env.Definition, config *Config) ([]env.Level, error) {
	instance, err := game.Make(config.Set)
	if err != nil {
		return nil, err
	}
	defer closeGame(instance)
	var levels []env.Level
	const maxUnplayable = 100 // in a row
	for seed, unplayable := uint64(env.FirstValidationSeed), 0; len(levels) < config.ValidationSeeds; seed++ {
		level := env.Level{Seed: seed}
		switch err := instance.Reset(level); {
		case err == nil:
			levels, unplayable = append(levels, level), 0
		case errors.Is(err, env.ErrUnplayable) && unplayable < maxUnplayable && seed < env.FirstTrainingSeed-1:
			unplayable++
		default:
			return nil, fmt.Errorf("validation %v: %w", level, err)
		}
	}
	return levels, nil
}

// validate scores the policy on levels that it is never trained on, with none of training's cut-offs, and keeps the
// checkpoint. Only a validation on all the levels can make it the best.
func (r *Run) validate(ctx context.Context, u *unlogged) error {
	if done, err := r.validateExactly(u); done {
		return err
	}
	t, v := r.trainer, &r.trainer.state.Validation
	levels, full := t.levels, u.Levels >= len(t.levels)
	if !full {
		levels = make([]env.Level, u.Levels)
		for i := range levels {
			levels[i] = t.levels[(v.NextLevel+i)%len(t.levels)]
		}
	}
	policy := eval.Local{Game: t.game, Settings: t.config.Set, Bot: eval.Resident(agents.Policy{Network: t.player()})}
	if t.state.League != nil {
		policy.Against = eval.Resident(t.state.League.ValidationOpponent())
	}
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(validationGrace, cancel) })()
	result, err := eval.Run(graceful, policy, levels, t.config.Workers)
	if err != nil {
		return fmt.Errorf("validate: %w", err)
	}
	steps := 0.0
	for _, e := range result.Episodes {
		steps += float64(e.Steps)
	}
	if result.Causes[eval.CauseCutOff] > 0 {
		t.warn(rollout.CutOffWarning(t.game))
	}
	v.Credit, v.LevelSteps = min(v.Credit-steps, steps), steps/float64(len(levels))
	v.NextLevel, v.Validated = (v.NextLevel+len(levels))%len(t.levels), t.state.Steps
	u.Metrics["validation_score"], u.Metrics["validation_levels"] = result.Mean, float64(len(levels))
	if !full && t.state.Steps-v.Kept < keptGap {
		return nil
	}
	c, err := t.checkpoint(t.player())
	if err != nil {
		return err
	}
	if v.Kept = t.state.Steps; full {
		c.Info.Validation = &result.Mean
	}
	if t.seeksEquilibrium() { // the score cannot tell, so the later policy counts as the better
		r.dir.ForgetBest()
	}
	return r.dir.Keep(c, t.config.Keep)
}
