package rundir

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dashgym/dashgym/checkpoints"
)

// historyName sorts by steps.
const historyName = "%015d.safetensors"

// Keep saves a checkpoint among at most limit earlier ones and, if it was validated and is the best, as that.
func (d *Dir) Keep(c *checkpoints.Checkpoint, limit int) error {
	if err := d.checkThere(); err != nil {
		return err
	}
	if score := c.Info.Validation; score != nil && (d.best == nil || *score >= *d.best) {
		if err := c.Save(d.file(checkpoints.BestFile)); err != nil {
			return err
		}
		d.best = c.Info.Validation
	}
	if limit > 0 {
		if err := c.Save(d.historyFile(c.Info.Steps)); err != nil {
			return err
		}
	}
	kept, err := d.history()
	for err == nil && len(kept) > limit {
		i := mostCrowded(kept)
		err = os.Remove(d.historyFile(kept[i]))
		kept = slices.Delete(kept, i, i+1)
	}
	return err
}

// ForgetBest makes the next validated checkpoint the best, whatever its score.
func (d *Dir) ForgetBest() { d.best = nil }

// mostCrowded picks the checkpoint whose loss leaves the smallest gap, so that the rest still span the run.
// The newest goes last.
func mostCrowded(steps []int64) int {
	ends := append([]int64{0}, steps...)
	crowded := 0
	for i := range len(steps) - 1 {
		if ends[i+2]-ends[i] < ends[crowded+2]-ends[crowded] {
			crowded = i
		}
	}
	return crowded
}

func (d *Dir) dropHistoryAfter(steps int64) error {
	kept, err := d.history()
	for _, at := range kept {
		if at > steps && err == nil {
			err = os.Remove(d.historyFile(at))
		}
	}
	return err
}

func (d *Dir) historyFile(steps int64) string {
	return filepath.Join(d.path, checkpoints.HistoryDir, fmt.Sprintf(historyName, steps))
}

// history returns the steps of the kept checkpoints, leaving out files that a user has put among them.
func (d *Dir) history() ([]int64, error) {
	paths, err := checkpoints.History(d.path)
	var kept []int64
	for _, path := range paths {
		var steps int64
		if _, err := fmt.Sscanf(filepath.Base(path), historyName, &steps); err == nil && path == d.historyFile(steps) {
			kept = append(kept, steps)
		}
	}
	return kept, err
}
