// Package rundir keeps a training run on disk. The latest checkpoint is the one point of truth: it is replaced whole,
// and resuming cuts the logs and the history back to it.
package rundir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/internal/atomicfile"
)

// The files of a run, beside its checkpoints.
const (
	ConfigFile  = "config.json"
	MetricsFile = "metrics.jsonl"
	LeagueFile  = "league.json"
	lockFile    = ".lock"
)

// Exists reports whether path holds any part of a run.
func Exists(path string) bool {
	return holdsAny(path, ConfigFile, MetricsFile, checkpoints.LatestFile, checkpoints.BestFile, checkpoints.HistoryDir)
}

func holdsAny(path string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	})
}

// A Dir is a run's directory, locked against other trainers.
type Dir struct {
	path            string
	lock            *flock.Flock
	locked          fs.FileInfo // of the lock's file
	metrics, events *os.File
	best            *float64 // the validation score of the best checkpoint
}

// Lock makes the directory if need be, and holds it until Close.
func Lock(path string) (*Dir, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	d := &Dir{path: path}
	d.lock = flock.New(d.file(lockFile))
	locked, err := d.lock.TryLock()
	if err == nil && locked {
		d.locked, err = os.Stat(d.file(lockFile))
	}
	if err != nil {
		d.Close()
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another trainer is writing %s", path)
	}
	atomicfile.Sweep(path)
	return d, nil
}

func (d *Dir) file(name string) string { return filepath.Join(d.path, name) }

// ErrGone is the error of a write to a directory that is no longer the one that was locked.
var ErrGone = errors.New("was deleted or moved while it trained")

// checkThere keeps a trainer from writing half a run into a new directory, or into another trainer's.
func (d *Dir) checkThere() error {
	if now, err := os.Stat(d.file(lockFile)); err != nil || !os.SameFile(now, d.locked) {
		return fmt.Errorf("%s %w", d.path, ErrGone)
	}
	return nil
}

// Close ignores errors: whatever matters was synced before the checkpoint that depends on it was saved.
func (d *Dir) Close() {
	_, _, _ = d.metrics.Close(), d.events.Close(), d.lock.Unlock()
}

// WriteJSON replaces one of the run's files.
func (d *Dir) WriteJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		err = d.checkThere()
	}
	if err != nil {
		return err
	}
	return atomicfile.Write(d.file(name), append(data, '\n'))
}

// Latest returns the latest checkpoint, or nil if the run was stopped before it had made one.
func (d *Dir) Latest() (*checkpoints.Checkpoint, error) {
	best, err := checkpoints.Load(d.file(checkpoints.BestFile))
	if err == nil {
		d.best = best.Info.Validation
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w (delete it to resume without it)", err)
	}
	latest, err := checkpoints.Load(d.file(checkpoints.LatestFile))
	if !errors.Is(err, fs.ErrNotExist) {
		return latest, err
	}
	if holdsAny(d.path, MetricsFile, checkpoints.BestFile, checkpoints.HistoryDir) {
		return nil, fmt.Errorf("%w: the run cannot go on without it; start a new one from any of its checkpoints with --from", err)
	}
	return nil, nil
}

// SaveLatest replaces the latest checkpoint.
func (d *Dir) SaveLatest(c *checkpoints.Checkpoint) error {
	if err := d.checkThere(); err != nil {
		return err
	}
	return c.Save(d.file(checkpoints.LatestFile))
}
