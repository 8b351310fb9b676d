// Package train teaches a network to play a game, and keeps the run on disk.
//
// [Create] starts a run and [Run.Train] carries it out. An [Algorithm] is one file, such as ppo.go, and a program can
// [Register] its own. trainer.go has the learning loop, and run.go what surrounds it: validation, logging and saving.
package train

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train/internal/rundir"
)

// ErrDirectoryGone is the error of a run whose directory was deleted or moved while it trained.
var ErrDirectoryGone = rundir.ErrGone

// Progress is the state of a run after an update.
type Progress struct {
	Steps    int64
	Seconds  float64
	Done     float64 // the share of the budget that is spent
	Stage    string  // of the curriculum, if it has stages
	Metrics  Metrics
	Warnings []string // all that the user should have been told since the run was opened, oldest first
}

// A Run is a training run and its directory, which it holds locked until Close.
type Run struct {
	trainer *trainer
	dir     *rundir.Dir
}

// unlogged is an update that waits for its validation. It is saved if the run is stopped just then.
type unlogged struct {
	Stage   string  `json:"stage"`
	Metrics Metrics `json:"metrics"`
	Levels  int     `json:"levels"`
}

// Exists reports whether dir holds any part of a run.
func Exists(dir string) bool { return rundir.Exists(dir) }

// SavedConfig returns the settings of the run in dir.
func SavedConfig(dir string, game env.Definition) (Config, error) {
	config := DefaultConfig(game)
	config.Set = env.Settings{} // the file's would be added to those of the defaults
	err := config.Read(filepath.Join(dir, rundir.ConfigFile))
	config.dropIgnoredSettings(game)
	return config, err
}

// Create starts a run in dir, which must not hold one. It writes nothing unless the settings can be trained with.
func Create(dir string, game env.Definition, config Config) (*Run, error) {
	if err := config.Check(game); err != nil {
		return nil, err
	}
	r := new(Run)
	err := r.open(game, &config, nil)
	if err == nil {
		err = r.trainer.checkSavedSize()
	}
	if err == nil {
		r.dir, err = rundir.Lock(dir)
	}
	if err == nil && Exists(dir) {
		err = fmt.Errorf("%s already holds a run: go on with --resume, or choose another --out", dir)
	}
	return r.begin(err)
}

// Resume reopens the run in dir. The config is that of [SavedConfig], perhaps with another budget or other workers.
func Resume(dir string, game env.Definition, config Config) (*Run, error) {
	err := config.Check(game)
	if err != nil {
		return nil, err
	}
	r := new(Run)
	if r.dir, err = rundir.Lock(dir); err != nil {
		return nil, err
	}
	saved, err := r.dir.Latest()
	if err == nil {
		err = r.open(game, &config, saved)
	}
	if err != nil {
		err = fmt.Errorf("resume %s: %w", dir, err)
	}
	return r.begin(err)
}

func (r *Run) open(game env.Definition, config *Config, saved *checkpoints.Checkpoint) error {
	if err := config.pickVersion(game, saved); err != nil {
		return err
	}
	levels, err := validationLevels(game, config)
	if err != nil {
		return err
	}
	if r.trainer, err = newTrainer(game, config, saved); err == nil {
		r.trainer.levels = levels
	}
	return err
}

// begin brings the directory into line with the trainer, unless there has been an error already.
func (r *Run) begin(err error) (*Run, error) {
	if err == nil {
		err = r.rewind()
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Run) rewind() error {
	state := &r.trainer.state
	if err := r.dir.WriteJSON(rundir.ConfigFile, r.trainer.config); err != nil {
		return err
	}
	write, logged := r.writeStandings, state.Steps
	if state.Steps == 0 {
		write = r.save
	} else if state.Unlogged != nil {
		logged--
	}
	if err := write(); err != nil {
		return err
	}
	return r.dir.Rewind(logged, state.Logs)
}

// Close releases the directory and the games.
func (r *Run) Close() {
	if r.trainer != nil {
		r.trainer.close()
	}
	if r.dir != nil {
		r.dir.Close()
	}
}

// Progress returns how far the run has come.
func (r *Run) Progress() Progress {
	t := r.trainer
	p := Progress{Steps: t.state.Steps, Seconds: t.state.Seconds, Done: t.done(), Stage: t.state.Curriculum.Stage(), Warnings: t.warnings}
	if t.state.Unlogged != nil {
		p.Done = min(p.Done, 0.999) // a validation is still to come
	}
	return p
}

// Train learns until the budget is spent, calling report, if it is not nil, after every update. When ctx ends it
// finishes the update, saves, and returns ctx's error. After any other error the last saved checkpoint stands.
func (r *Run) Train(ctx context.Context, report func(Progress)) error {
	t := r.trainer
	lastTick, lastSave := time.Now(), time.Now()
	for r.Progress().Done < 1 && ctx.Err() == nil {
		if t.state.Unlogged == nil {
			if err := r.update(&lastTick); err != nil {
				return err
			}
		}
		u := t.state.Unlogged
		if u.Levels > 0 {
			if err := r.validate(ctx, u); err != nil && ctx.Err() != nil {
				break
			} else if err != nil {
				return errors.Join(err, r.save()) // the update itself was sound
			}
		}
		t.state.Unlogged = nil
		progress := r.Progress()
		progress.Stage, progress.Metrics = u.Stage, u.Metrics
		if err := r.dir.Log(progress.Steps, progress.Seconds, progress.Stage, progress.Metrics); err != nil {
			return err
		}
		if report != nil {
			report(progress)
		}
		if progress.Done >= 1 || time.Since(lastSave).Seconds() >= t.config.SaveSeconds {
			lastSave = time.Now()
			if err := r.save(); err != nil {
				return err
			}
		}
	}
	if r.Progress().Done >= 1 {
		return nil
	}
	if err := r.save(); err != nil {
		return err
	}
	return ctx.Err()
}

// update makes one, and counts all the time since the last tick as training.
func (r *Run) update(lastTick *time.Time) error {
	t, before := r.trainer, r.Progress()
	played, metrics, err := t.iterate()
	if err != nil {
		return fmt.Errorf("after step %d: %w", before.Steps, err)
	}
	t.warn(played.Warnings...)
	now := time.Now()
	elapsed := now.Sub(*lastTick).Seconds()
	t.state.Seconds, *lastTick = t.state.Seconds+elapsed, now
	metrics["steps_per_second"] = float64(t.state.Steps-before.Steps) / elapsed
	metrics.dropNotFinite()
	t.state.Unlogged = &unlogged{before.Stage, metrics, t.levelsDue(before, played, metrics)}
	return nil
}

func (r *Run) save() (err error) {
	if r.trainer.state.Logs, err = r.dir.SyncLogs(); err != nil {
		return err
	}
	c, err := r.trainer.snapshot()
	if err != nil {
		return err
	}
	// The standings go first: a kill between the two must not leave a finished run with old ones.
	if err := r.writeStandings(); err != nil {
		return err
	}
	return r.dir.SaveLatest(c)
}

func (r *Run) writeStandings() error {
	if league := r.trainer.state.League; league != nil {
		return r.dir.WriteJSON(rundir.LeagueFile, league.Standings())
	}
	return nil
}
