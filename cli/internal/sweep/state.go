package sweep

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/runs"
	"github.com/dashgym/dashgym/internal/textfile"
	"github.com/dashgym/dashgym/train"
)

const stateVersion = 1

// state is the content of sweep.json.
type state struct {
	Version int    `json:"version"`
	Search  bool   `json:"search"`
	Axes    []Axis `json:"vary"`
	// Settings are those of the first trial, by which a later command is known to ask for the same sweep.
	Settings map[string]any `json:"settings"`
	Trials   []*trial       `json:"trials"`
}

// A trial is one setting and its runs.
type trial struct {
	Set       map[string]string  `json:"set"`
	Draws     map[string]float64 `json:"draws,omitempty"`      // of a search: a share of each range, or a place in each list
	StoppedAt float64            `json:"stopped_at,omitempty"` // the share of the budget
	Runs      []*run             `json:"runs"`
	active    []*run             // those on the seeds that this call asks for
}

type run struct {
	Dir     string    `json:"dir"`
	Seed    uint64    `json:"seed"`
	Scores  []float64 `json:"scores"` // at each stop that it has reached
	failure error     // not saved, so that the next call tries again
}

// scores returns the scores of the runs that have reached a stop.
func (t *trial) scores(stop int) (scores []float64) {
	for _, r := range t.active {
		if stop < len(r.Scores) {
			scores = append(scores, r.Scores[stop])
		}
	}
	return scores
}

// furthest returns the last stop that any of the trial's runs has reached, or -1, and the scores there.
func (t *trial) furthest() (stop int, scores []float64) {
	for stop = -1; t.scores(stop+1) != nil; stop++ {
		scores = t.scores(stop + 1)
	}
	return stop, scores
}

func (t *trial) failure() (err error) {
	for _, r := range t.active {
		err = cmp.Or(err, r.failure)
	}
	return err
}

// open locks the sweep's directory, and plans the trials, keeping those that it holds.
func (w *session) open() (unlock func(), err error) {
	if train.Exists(w.Dir) {
		return nil, Refusal{fmt.Errorf("%s holds a single run: choose another --out", w.Dir)}
	}
	if err := os.MkdirAll(w.Dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(w.Dir, runs.LockFile))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", w.Dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another sweep is writing %s", w.Dir)
	}
	unlock = func() { _ = lock.Unlock() } // the end of the process would do it too
	if err = w.load(); err == nil {
		err = w.plan()
	}
	if err != nil {
		unlock()
	}
	return unlock, err
}

func (w *session) load() error {
	path := filepath.Join(w.Dir, runs.SweepFile)
	text, err := textfile.Read(path, runs.MaxSweepBytes)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(w.Dir, runs.BestFile)); err == nil {
			return Refusal{fmt.Errorf("%s has a %s that no sweep wrote: choose another --out", w.Dir, runs.BestFile)}
		}
		return nil
	} else if err != nil {
		return err
	}
	if w.state, err = parseState(text); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := w.sameSweep(); err != nil {
		return Refusal{fmt.Errorf("%s holds another sweep, %w: give the same flags to go on with it, or choose another --out", w.Dir, err)}
	}
	return nil
}

func parseState(text []byte) (s state, err error) {
	if err := textfile.UnmarshalUpTo(stateVersion, text, &s); err != nil {
		return s, err
	}
	if s.Version < 1 {
		return s, errors.New("it is not the file of a sweep")
	}
	damaged := func(r *run) bool { return r == nil || !filepath.IsLocal(r.Dir) || len(r.Scores) > 3 }
	for i, t := range s.Trials {
		if t == nil || slices.ContainsFunc(t.Runs, damaged) {
			return s, fmt.Errorf("trial %d is damaged", i+1)
		}
	}
	return s, nil
}

// sameSweep allows more values in a grid, more repeats and more trials, and no other change.
func (w *session) sameSweep() error {
	if len(w.state.Trials) == 0 {
		return nil
	}
	describe := func(axes []Axis, search bool) string {
		var parts []string
		for _, a := range axes {
			switch {
			case !search:
				parts = append(parts, a.Key)
			case a.Values != nil:
				parts = append(parts, a.Key+"="+strings.Join(a.Values, ","))
			default:
				parts = append(parts, fmt.Sprint(a.Key, "=", a.Low, "..", a.High))
			}
		}
		slices.Sort(parts)
		return map[bool]string{false: "a grid over ", true: "a search over "}[search] + strings.Join(parts, " and ")
	}
	if was := describe(w.state.Axes, w.state.Search); was != describe(w.varied(), w.Trials > 0) {
		return errors.New(was)
	}
	settings, err := w.settings(w.state.Trials[0])
	if err != nil {
		return fmt.Errorf("whose first trial these flags do not allow (%w)", err)
	}
	for _, key := range slices.Sorted(maps.Keys(w.state.Settings)) {
		if was := w.state.Settings[key]; key != "version" && !reflect.DeepEqual(was, settings[key]) {
			return fmt.Errorf("in which %s is %.60q", key, runs.Text(was))
		}
	}
	return nil
}

// settings returns a trial's config as JSON values, without what differs from run to run and from machine to machine.
func (w *session) settings(t *trial) (settings map[string]any, err error) {
	config, err := w.Configure(t.Set)
	if err != nil {
		return nil, err
	}
	settings = map[string]any{"set": map[string]any{}}
	text, err := json.Marshal(config)
	if err == nil {
		err = json.Unmarshal(text, &settings)
	}
	delete(settings, "workers")
	delete(settings, SeedKey)
	return settings, err
}

func (w *session) save() (err error) {
	if w.state.Settings == nil && len(w.state.Trials) > 0 {
		if w.state.Settings, err = w.settings(w.state.Trials[0]); err != nil {
			return err
		}
	}
	return writeJSON(filepath.Join(w.Dir, runs.SweepFile), w.state)
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(text, '\n'))
}
