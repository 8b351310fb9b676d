package sweep

import (
	"context"
	"errors"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train"
)

// A Job is to train one run, from wherever it has got to, up to a share of its budget, and to validate it there.
type Job struct {
	Dir    string       `json:"dir"`
	Config train.Config `json:"config"`
	Until  float64      `json:"until"`
}

// Train carries out the job in this process.
func (j Job) Train(ctx context.Context, game env.Definition) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // a user's game may panic at some values
			err = env.Panicked(cause)
		}
	}()
	run, err := j.open(game)
	if err != nil {
		return err
	}
	defer run.Close()
	run.ValidateAt(j.Until) // the run's own validations may be on too few levels to compare
	until, stop := context.WithCancel(ctx)
	defer stop()
	err = run.Train(until, func(p train.Progress) {
		if p.Done >= j.Until {
			stop()
		}
	})
	if errors.Is(err, context.Canceled) {
		return ctx.Err()
	}
	return err
}

func (j Job) open(game env.Definition) (*train.Run, error) {
	if !train.Exists(j.Dir) {
		return train.Create(j.Dir, game, j.Config)
	}
	saved, err := train.SavedConfig(j.Dir, game)
	if err != nil {
		return nil, err
	}
	saved.Workers = j.Config.Workers
	return train.Resume(j.Dir, game, saved)
}
