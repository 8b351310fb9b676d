package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/c-bata/goptuna"
	"github.com/c-bata/goptuna/tpe"

	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/runs"
)

// varied returns the axes that make a setting, which are all but the seed.
func (w *session) varied() []Axis {
	return slices.DeleteFunc(slices.Clone(w.Axes), func(a Axis) bool { return a.Key == SeedKey })
}

// check refuses a sweep that cannot be trained, and picks the seeds.
func (w *session) check() error {
	size := max(1, w.Trials) * w.Repeats
	for i, a := range w.Axes {
		switch {
		case slices.ContainsFunc(w.Axes[:i], func(b Axis) bool { return a.Key == b.Key }):
			return fmt.Errorf("%s is varied twice", a.Name)
		case a.Values == nil && w.Trials == 0:
			return errors.New("a range needs a number of trials")
		case a.Key == SeedKey || w.Trials == 0:
			size = min(size*len(a.Values), MaxRuns+1)
		}
	}
	if size > MaxRuns {
		return fmt.Errorf("the sweep has more than the limit of %d runs", MaxRuns)
	}
	sets := w.probes()
	if w.Trials == 0 {
		sets = w.grid()
	}
	for _, set := range sets {
		if _, err := w.Configure(set); err != nil && len(set) > 0 {
			return fmt.Errorf("with %s: %w", w.label(&trial{Set: set}), err)
		} else if err != nil {
			return err
		}
	}
	return w.pickSeeds(sets[0])
}

func (w *session) pickSeeds(set map[string]string) error {
	if i := slices.IndexFunc(w.Axes, func(a Axis) bool { return a.Key == SeedKey }); i >= 0 {
		for _, value := range w.Axes[i].Values {
			seed, err := strconv.ParseUint(value, 10, 64)
			if err != nil || slices.Contains(w.seeds, seed) {
				return fmt.Errorf("the seed %q is not a whole number of its own", value)
			}
			w.seeds = append(w.seeds, seed)
		}
		return nil
	}
	config, err := w.Configure(set)
	for i := range uint64(w.Repeats) {
		w.seeds = append(w.seeds, config.Seed+i)
	}
	return err
}

// grid returns every mix of the values.
func (w *session) grid() []map[string]string {
	sets := []map[string]string{{}}
	for _, a := range w.varied() {
		var longer []map[string]string
		for _, set := range sets {
			for _, value := range a.Values {
				longer = append(longer, with(set, a.Key, value))
			}
		}
		sets = longer
	}
	return sets
}

// probes returns the lowest mix of a search's values, and that mix with each listed value and each range's end in turn.
func (w *session) probes() []map[string]string {
	ends := func(a Axis) []string {
		if a.Values != nil {
			return a.Values
		}
		return []string{a.at(0), a.at(1)}
	}
	sets := []map[string]string{{}}
	for _, a := range w.varied() {
		sets[0][a.Key] = ends(a)[0]
	}
	for _, a := range w.varied() {
		for _, value := range ends(a)[1:] {
			sets = append(sets, with(sets[0], a.Key, value))
		}
	}
	return sets
}

func with(set map[string]string, key, value string) map[string]string {
	set = maps.Clone(set)
	set[key] = value
	return set
}

// trial returns the next trial to work on: one that is planned or was begun, or else the search's next proposal.
func (w *session) trial(i int) (*trial, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(w.wanted) <= i {
		t, err := w.propose()
		if err != nil {
			return nil, err
		}
		w.state.Trials, w.wanted = append(w.state.Trials, t), append(w.wanted, t)
		if err := cmp.Or(w.seat(t), w.save()); err != nil {
			return nil, err
		}
	}
	return w.wanted[i], nil
}

// propose draws a search's next setting: at random at first, and then by a tree-structured Parzen estimator, which
// favours values that are commoner among the best trials than among the rest.
func (w *session) propose() (*trial, error) {
	study, err := w.study()
	if err != nil {
		return nil, err
	}
	var t *trial
	const attempts = 20 // at a setting that has not been tried, of which there may be none left
	for attempt := range attempts {
		random := min(10, max(3, w.Trials/3))
		if attempt > attempts/4 {
			random = math.MaxInt
		}
		seed := hashrand.Uint64(w.seeds[0], uint64(len(w.wanted)), uint64(attempt))
		sampler := tpe.NewSampler(tpe.SamplerOptionSeed(int64(seed>>1)), tpe.SamplerOptionNumberOfStartupTrials(random))
		t = &trial{Set: map[string]string{}, Draws: map[string]float64{}}
		for _, a := range w.varied() {
			var distribution any = goptuna.UniformDistribution{High: 1}
			if a.Values != nil {
				distribution = goptuna.CategoricalDistribution{Choices: a.Values}
			}
			draw, err := sampler.Sample(study, goptuna.FrozenTrial{}, a.Key, distribution)
			if err != nil {
				return nil, fmt.Errorf("draw %s: %w", a.Name, err)
			}
			if t.Draws[a.Key] = draw; a.Values != nil {
				t.Set[a.Key] = a.Values[int(draw)]
			} else {
				t.Set[a.Key] = a.at(draw)
			}
		}
		if !slices.ContainsFunc(w.wanted, func(other *trial) bool { return maps.Equal(other.Set, t.Set) }) {
			return t, nil
		}
	}
	return nil, errExhausted
}

// errExhausted says that a search has tried all the settings that it can find.
var errExhausted = errors.New("no setting is left to try")

// study tells goptuna how the trials so far have fared.
func (w *session) study() (*goptuna.Study, error) {
	study, err := goptuna.CreateStudy("sweep", goptuna.StudyOptionDirection(goptuna.StudyDirectionMaximize), goptuna.StudyOptionLogger(nil))
	if err != nil {
		return nil, err
	}
	for _, t := range w.wanted {
		past := goptuna.FrozenTrial{State: goptuna.TrialStatePruned, InternalParams: t.Draws}
		stop, scores := t.furthest()
		switch {
		case stop == len(w.stops())-1:
			past.State, past.Value = goptuna.TrialStateComplete, runs.Mean(scores).Mean
		case t.StoppedAt > 0 && scores != nil:
			past.IntermediateValues = map[int]float64{stop + 1: runs.Mean(scores).Mean}
		case t.failure() == nil:
			continue // it is still running; one that failed counts as the worst
		}
		if _, err := study.Storage.CloneTrial(study.ID, past); err != nil {
			return nil, err
		}
	}
	return study, nil
}

// label names a trial by its values.
func (w *session) label(t *trial) string {
	var parts []string
	for _, a := range w.varied() {
		parts = append(parts, strings.TrimPrefix(a.Name, "set=")+"="+t.Set[a.Key])
	}
	return cmp.Or(strings.Join(parts, ", "), "the one setting")
}
