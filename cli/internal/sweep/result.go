package sweep

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dashgym/dashgym/internal/runs"
)

// A Result is what a sweep has found.
type Result struct {
	Game     string    `json:"game"`
	Settings []Setting `json:"settings"` // best first
	Failures []Failure `json:"failures,omitempty"`
	Config   string    `json:"config"` // the file that holds the best setting
}

// A Setting is one mix of values, and the last validation scores of its runs.
type Setting struct {
	Set    map[string]string `json:"set"`
	Label  string            `json:"-"`
	Runs   []string          `json:"runs"`
	Scores []float64         `json:"scores"`
	runs.Estimate
	// Difference is from the best setting. That one has none, and nor has one that was stopped.
	Difference *runs.Estimate `json:"difference,omitempty"`
	StoppedAt  float64        `json:"stopped_at,omitempty"` // the share of the budget at which a search gave it up
	Failed     int            `json:"failed,omitempty"`     // runs, which are not in the mean

	trial *trial
}

// A Failure is a run that ended in an error.
type Failure struct {
	Run   string `json:"run"`
	Error string `json:"error"`
}

// finish ranks the settings and writes the best.
func (w *session) finish() (*Result, error) {
	result := &Result{Game: w.Game.Name, Config: filepath.Join(w.Dir, runs.BestFile)}
	for _, t := range w.wanted {
		stop := slices.Index(w.stops(), cmp.Or(t.StoppedAt, 1))
		s := Setting{Set: map[string]string{}, Label: w.label(t), StoppedAt: t.StoppedAt, trial: t}
		for _, a := range w.varied() {
			s.Set[strings.TrimPrefix(a.Name, "set=")] = t.Set[a.Key]
		}
		for _, r := range t.active {
			if dir := filepath.Join(w.Dir, r.Dir); r.failure != nil {
				s.Failed, result.Failures = s.Failed+1, append(result.Failures, Failure{dir, r.failure.Error()})
			} else if stop >= 0 && stop < len(r.Scores) {
				s.Runs, s.Scores = append(s.Runs, dir), append(s.Scores, r.Scores[stop])
			}
		}
		if s.Scores != nil {
			s.Estimate = runs.Mean(s.Scores)
			result.Settings = append(result.Settings, s)
		}
	}
	settings := result.Settings
	slices.SortStableFunc(settings, func(a, b Setting) int { return cmp.Compare(b.Mean, a.Mean) })

	// The best has to have gone the whole way, and if any did so on every seed, to be one of those.
	best := slices.IndexFunc(settings, func(s Setting) bool { return s.StoppedAt == 0 && s.Failed == 0 })
	if best < 0 {
		best = slices.IndexFunc(settings, func(s Setting) bool { return s.StoppedAt == 0 })
	}
	if best < 0 {
		return nil, fmt.Errorf("no run of the sweep in %s has finished%s", w.Dir, firstFailure(result.Failures))
	}
	copy(settings, slices.Concat(settings[best:best+1], settings[:best]))
	for i, s := range settings {
		if i > 0 && s.StoppedAt == 0 {
			settings[i].Difference = new(runs.Difference(s.Scores, settings[0].Scores))
		}
	}
	config, err := w.settings(settings[0].trial)
	if err != nil {
		return nil, err
	}
	return result, writeJSON(result.Config, config)
}

func firstFailure(failures []Failure) string {
	if len(failures) == 0 {
		return ""
	}
	return fmt.Sprintf(": %s: %s", failures[0].Run, failures[0].Error)
}
