// Package train teaches a network to play a game, by PPO or by expert iteration, and keeps the run on disk.
//
// trainer.go has the learning loop, and run.go what surrounds it: validation, logging and saving.
package train

import (
	"context"
	"fmt"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
)

// Progress is the state of a run after an update.
type Progress struct {
	Steps   int64
	Seconds float64
	Done    float64 // the share of the budget that is spent
	Stage   string  // of the curriculum, if it has stages
	Metrics Metrics
}

// A Run is a training run and its directory, which it holds locked until Close.
type Run struct {
	trainer *trainer
	dir     *directory
}

// Create starts a run in dir, which must not hold one. It writes nothing unless the settings can be trained with.
func Create(dir string, game env.Definition, config Config) (*Run, error) {
	if err := config.Check(game); err != nil {
		return nil, err
	}
	t, err := newTrainer(game, &config, nil)
	if err != nil {
		return nil, err
	}
	d, err := lockDirectory(dir)
	if err != nil {
		return nil, err
	}
	if Exists(dir) {
		d.close()
		return nil, fmt.Errorf("%s already holds a run: go on with --resume, or choose another --out", dir)
	}
	return begin(t, d)
}

// Resume reopens the run in dir. The config is that of [SavedConfig], perhaps with another budget or other workers.
func Resume(dir string, game env.Definition, config Config) (*Run, error) {
	if err := config.Check(game); err != nil {
		return nil, err
	}
	d, err := lockDirectory(dir)
	if err != nil {
		return nil, err
	}
	saved, err := d.reopen()
	if err != nil {
		d.close()
		return nil, err
	}
	t, err := newTrainer(game, &config, saved)
	if err != nil {
		d.close()
		return nil, fmt.Errorf("resume %s: %w", dir, err)
	}
	return begin(t, d)
}

func begin(t *trainer, d *directory) (*Run, error) {
	r := &Run{t, d}
	err := d.writeJSON(configFile, t.config)
	if err == nil && t.state.Steps == 0 {
		err = r.save()
	}
	if err == nil {
		err = d.rewind(t.state.Steps, t.state.Logs)
	}
	if err != nil {
		d.close()
		return nil, err
	}
	return r, nil
}

// Close releases the directory.
func (r *Run) Close() { r.dir.close() }

// Progress returns how far the run has come.
func (r *Run) Progress() Progress {
	t := r.trainer
	return Progress{Steps: t.state.Steps, Seconds: t.state.Seconds, Done: t.done(), Stage: t.curriculum.stage()}
}

// Train learns until the budget is spent, calling report, if it is not nil, after every update. When ctx ends it
// finishes the update, saves, and returns ctx's error. After any other error the last saved checkpoint stands.
func (r *Run) Train(ctx context.Context, report func(Progress)) error {
	t := r.trainer
	lastTick, lastSave := time.Now(), time.Now()
	for t.done() < 1 && ctx.Err() == nil {
		before := r.Progress()
		metrics, err := t.iterate()
		if err != nil {
			return fmt.Errorf("after step %d: %w", before.Steps, err)
		}
		now := time.Now()
		elapsed := now.Sub(lastTick).Seconds()
		t.state.Seconds, lastTick = t.state.Seconds+elapsed, now
		metrics["steps_per_second"] = float64(t.state.Steps-before.Steps) / elapsed

		finished := t.done() >= 1
		if every := t.config.ValidateEvery; finished || t.state.Steps/every > before.Steps/every {
			if err := r.validate(context.WithoutCancel(ctx), metrics); err != nil {
				return err
			}
		}
		progress := r.Progress()
		progress.Stage, progress.Metrics = before.Stage, metrics
		if err := r.dir.log(progress); err != nil {
			return err
		}
		if report != nil {
			report(progress)
		}
		if finished || time.Since(lastSave).Seconds() >= t.config.SaveSeconds {
			lastSave = time.Now()
			if err := r.save(); err != nil || finished {
				return err
			}
		}
	}
	if t.done() >= 1 {
		return nil
	}
	if err := r.save(); err != nil {
		return err
	}
	return ctx.Err()
}

// validate scores the policy on levels that it is never trained on, with no cut-offs, and keeps the checkpoint.
func (r *Run) validate(ctx context.Context, metrics Metrics) error {
	t := r.trainer
	policy := eval.Local{Game: t.game, Settings: t.config.Set, Bot: eval.Resident(agents.Policy{Network: t.network})}
	if t.state.League != nil {
		policy.Against = eval.Resident(t.state.League.examiner())
	}
	result, err := eval.Run(ctx, policy, eval.ValidationLevels(t.config.ValidationSeeds), t.config.Workers)
	if err != nil {
		return fmt.Errorf("validate: %w", err)
	}
	metrics["validation_score"] = result.Mean
	c, err := t.checkpoint()
	if err != nil {
		return err
	}
	c.Info.Validation = &result.Mean
	return r.dir.keep(c, t.config.Keep)
}

func (r *Run) save() (err error) {
	if r.trainer.state.Logs, err = r.dir.syncLogs(); err != nil {
		return err
	}
	c, err := r.trainer.snapshot()
	if err != nil {
		return err
	}
	if err := r.dir.saveLatest(c); err != nil || r.trainer.state.League == nil {
		return err
	}
	return r.dir.writeJSON(leagueFile, r.trainer.state.League.standings())
}
