package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/train/internal/tensorboard"
)

const (
	configFile  = "config.json"
	metricsFile = "metrics.jsonl"
	eventsFile  = "events.out.tfevents.0.dashgym"
	leagueFile  = "league.json"
	lockFile    = ".lock"
)

// Exists reports whether dir holds any part of a run.
func Exists(dir string) bool {
	parts := []string{configFile, metricsFile, checkpoints.LatestFile, checkpoints.BestFile, checkpoints.HistoryDir}
	return slices.ContainsFunc(parts, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// SavedConfig returns the settings of the run in dir.
func SavedConfig(dir string, game env.Definition) (Config, error) {
	config := DefaultConfig(game)
	err := config.Read(filepath.Join(dir, configFile))
	return config, err
}

// A directory is a run on disk. The latest checkpoint is the one point of truth: it is replaced whole, it says how
// long the logs were when it was made, and resuming cuts them back to that.
type directory struct {
	path            string
	lock            *flock.Flock
	metrics, events *os.File
	best            *float64 // the validation score of the best checkpoint
}

// logSizes are the lengths of the logs in bytes.
type logSizes struct {
	Metrics int64 `json:"metrics"`
	Events  int64 `json:"events"`
}

func lockDirectory(path string) (*directory, error) {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, err
	}
	d := &directory{path: path}
	d.lock = flock.New(d.file(lockFile))
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	if !locked {
		return nil, fmt.Errorf("another trainer is writing %s", path)
	}
	return d, nil
}

func (d *directory) file(name string) string { return filepath.Join(d.path, name) }

// close ignores errors: whatever matters was synced before the checkpoint that depends on it was saved.
func (d *directory) close() {
	_, _, _ = d.metrics.Close(), d.events.Close(), d.lock.Unlock()
}

func (d *directory) writeJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(d.file(name), append(data, '\n'))
}

// reopen returns the latest checkpoint, or nil if the run was stopped before it had made one.
func (d *directory) reopen() (*checkpoints.Checkpoint, error) {
	best, err := checkpoints.Load(d.file(checkpoints.BestFile))
	if err == nil {
		d.best = best.Info.Validation
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w (delete it to resume without it)", err)
	}
	latest, err := checkpoints.Load(d.file(checkpoints.LatestFile))
	if _, logErr := os.Stat(d.file(metricsFile)); errors.Is(err, fs.ErrNotExist) && logErr != nil && best == nil {
		return nil, nil
	}
	return latest, err
}

// rewind opens the logs, and drops all that was written after the checkpoint at the given step.
func (d *directory) rewind(steps int64, sizes logSizes) (err error) {
	if d.metrics, err = openLog(d.file(metricsFile), sizes.Metrics, nil); err != nil {
		return err
	}
	if d.events, err = openLog(d.file(eventsFile), sizes.Events, tensorboard.Header(time.Now())); err != nil {
		return err
	}
	return d.dropHistoryAfter(steps)
}

func openLog(path string, size int64, header []byte) (*os.File, error) {
	// A log that its owner has deleted or shortened is no reason to stop.
	if info, err := os.Stat(path); err == nil && info.Size() > size {
		if err := os.Truncate(path, size); err != nil {
			return nil, err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	if info, statErr := file.Stat(); statErr == nil && info.Size() == 0 {
		_, err = file.Write(header)
	}
	return file, err
}

func (d *directory) log(p Progress) error {
	if _, err := d.metrics.Write(p.jsonLine()); err != nil {
		return err
	}
	_, err := d.events.Write(tensorboard.Scalars(time.Now(), p.Steps, p.Metrics))
	return err
}

// syncLogs makes sure that the logs are on disk, and returns their sizes.
func (d *directory) syncLogs() (sizes logSizes, err error) {
	for file, size := range map[*os.File]*int64{d.metrics: &sizes.Metrics, d.events: &sizes.Events} {
		if file == nil {
			continue
		}
		info, err := file.Stat()
		if err = errors.Join(err, file.Sync()); err != nil {
			return sizes, err
		}
		*size = info.Size()
	}
	return sizes, nil
}

func (d *directory) saveLatest(c *checkpoints.Checkpoint) error {
	return c.Save(d.file(checkpoints.LatestFile))
}
