package bench

import (
	"context"
	"os"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train"
)

// Training times whole training on the full game, with two workers beside one. The peer's rate is therefore also the
// steps in a CPU-second.
func Training(ctx context.Context, game env.Definition) (Comparison, error) {
	with := func(workers int) measurement {
		return func() (float64, error) { return trainingRate(ctx, game, workers) }
	}
	return Comparison{Name: "training", Unit: "steps/s", Peer: "one worker instead of two"}.compare(ctx, 3, with(2), with(1))
}

func trainingRate(ctx context.Context, game env.Definition, workers int) (float64, error) {
	dir, err := os.MkdirTemp("", "dashgym-bench")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	config := train.DefaultConfig(game)
	config.Workers, config.Steps, config.Minutes = workers, 150_000, 0
	config.Curriculum, config.ValidationSeeds = "none", 1
	run, err := train.Create(dir, game, config)
	if err != nil {
		return 0, err
	}
	defer run.Close()
	var warm train.Progress // the first update allocates the buffers, and is left out
	err = run.Train(ctx, func(p train.Progress) {
		if warm.Steps == 0 {
			warm = p
		}
	})
	end := run.Progress()
	return float64(end.Steps-warm.Steps) / (end.Seconds - warm.Seconds), err
}
