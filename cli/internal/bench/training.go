package bench

import (
	"cmp"
	"context"
	"os"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train"
)

// Training times whole training on the full game, with two workers beside one.
func Training(ctx context.Context, game env.Definition) (Comparison, error) {
	c := Comparison{Name: "training", Unit: "steps/s", Peer: "one worker instead of two"}
	return c.compare(ctx, 3, training(ctx, game, 2, wallSeconds), training(ctx, game, 1, wallSeconds))
}

// Workers shows what splitting the work costs. It compares the processor time of sixteen workers with that of one.
func Workers(ctx context.Context, game env.Definition) (Comparison, error) {
	c := Comparison{Name: "workers", Unit: "steps/CPU-s", Peer: "one worker instead of sixteen"}
	return c.compare(ctx, 3, training(ctx, game, 16, cpuSeconds), training(ctx, game, 1, cpuSeconds))
}

func training(ctx context.Context, game env.Definition, workers int, now clock) measurement {
	return func() (float64, error) { return trainingRate(ctx, game, workers, now) }
}

func trainingRate(ctx context.Context, game env.Definition, workers int, now clock) (float64, error) {
	dir, err := os.MkdirTemp("", "dashgym-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	config := train.DefaultConfig(game)
	config.Workers, config.Steps, config.Minutes = workers, int64(max(150_000, 4*config.Envs*config.Horizon)), 0
	config.Curriculum, config.ValidationSeeds = "none", 1
	run, err := train.Create(dir, game, config)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	var steps, seconds []float64
	err = run.Train(ctx, func(p train.Progress) {
		if len(steps) == 0 || float64(p.Steps) > steps[len(steps)-1] {
			steps, seconds = append(steps, float64(p.Steps)), append(seconds, now())
		}
	})
	// The first update allocates the buffers, and the last ends in a validation, so both are left out.
	last := len(steps) - 2
	if err != nil || last < 1 {
		return 0, cmp.Or(err, ctx.Err(), ErrDoesNotApply)
	}
	return (steps[last] - steps[0]) / (seconds[last] - seconds[0]), nil
}
