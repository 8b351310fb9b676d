package bridge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
)

// The views in which observations can come.
const (
	featuresView = "features"  // the active features' numbers, padded with the number of features
	multiHotView = "multi_hot" // a byte for each feature
	valuesView   = "values"
	windowView   = "window" // the grid as a network sees it
	gridView     = "grid"   // the codes of the whole board
)

var inputsOf = map[string]env.Inputs{
	featuresView: env.Features, multiHotView: env.Features, valuesView: env.Values, windowView: env.Grid, gridView: 0,
}

// An arrayView is a view with its type as NumPy names it, and its shape and size in bytes for one seat.
type arrayView struct {
	name, kind string
	shape      []int
	size       int
	padding    []env.Feature
}

// withViews returns the spec with the inputs that the views need. If there are no views it chooses them: the features,
// or for a game without any, those of the game's own choice.
func withViews(spec env.Spec, views *[]string) (env.Spec, error) {
	if len(*views) == 0 && spec.Features > 0 {
		*views = []string{featuresView}
	} else if len(*views) == 0 {
		*views = slices.DeleteFunc([]string{valuesView, windowView}, func(name string) bool { return spec.InUse()&inputsOf[name] == 0 })
	}
	var inputs env.Inputs
	for _, name := range *views {
		needs, known := inputsOf[name]
		if !known {
			return spec, suggest.Unknown("view", name, append(slices.Sorted(maps.Keys(inputsOf)), "channels"))
		}
		if needs&^spec.Offered() != 0 {
			return spec, fmt.Errorf("%s has no %v: it offers %v", spec.Name, needs, spec.Offered())
		}
		inputs |= needs
	}
	if inputs == 0 {
		inputs = spec.Offered() & env.Values // only the mask is wanted, and this is the cheapest way to it
	}
	return spec.Using(inputs)
}

func (t *table) measureViews() (views []*arrayView, err error) {
	// Every level of the pool is tried now, so that a bad one is refused at the start.
	vector, height, width := t.shards[0].vector, 0, 0
	measure := func(l env.Level) error {
		if err := vector.Start(0, 0, l); err != nil {
			return err
		}
		if gridder, ok := vector.Game(0).(env.Gridder); ok {
			grid, across := gridder.Grid(0, nil)
			height, width = max(height, len(grid)/across), max(width, across)
		}
		return nil
	}
	if len(t.pool) == 0 {
		_, err = t.Game.TrySeeds(0, func(seed uint64) error { return measure(env.Level{Seed: seed}) })
	}
	for i := 0; err == nil && i < len(t.pool); i++ {
		err = measure(t.pool[i])
	}
	if err != nil {
		return nil, err
	}
	for _, name := range t.Views {
		v, spec := &arrayView{name: name, kind: "u1"}, t.spec
		switch {
		case name == featuresView:
			v.kind, v.shape, v.padding = "u2", []int{spec.MaxActive}, slices.Repeat([]env.Feature{env.Feature(spec.Features)}, spec.MaxActive)
		case name == multiHotView:
			v.shape = []int{spec.Features}
		case name == valuesView:
			v.kind, v.shape = "f4", []int{spec.Values}
		case name == windowView && spec.Grid.Channels > 0:
			v.kind, v.shape = "f4", []int{spec.Grid.Height, spec.Grid.Width, spec.Grid.Channels}
		case name == windowView:
			v.shape = []int{spec.Grid.Height, spec.Grid.Width}
		case width == 0:
			return nil, fmt.Errorf("%s has no grid of codes", spec.Name)
		default:
			v.shape = []int{height, width}
		}
		v.size, views = byteSize(v.kind, v.shape), append(views, v)
	}
	return views, nil
}

// write fills a seat's row of a view.
func (s *shard) write(v *arrayView, row []byte, seen *env.Observation, i, seat int) error {
	switch {
	case v.name == featuresView:
		numbers := cast[env.Feature](row)
		copy(numbers[copy(numbers, seen.Features):], v.padding)
	case v.name == multiHotView:
		clear(row)
		for _, feature := range seen.Features {
			row[feature] = 1
		}
	case v.name == valuesView:
		copy(cast[float32](row), seen.Values)
	case v.name == windowView && v.kind == "f4":
		copy(cast[float32](row), seen.Channels)
	case v.name == windowView:
		copy(row, seen.Cells)
	case seen == &s.blank:
		clear(row)
	default:
		return s.writeBoard(v, row, i, seat)
	}
	return nil
}

// writeBoard pads a board that is smaller than the view.
func (s *shard) writeBoard(v *arrayView, row []byte, i, seat int) error {
	var width int
	s.board, width = s.vector.Game(i).(env.Gridder).Grid(seat, s.board)
	height := len(s.board) / width
	if height > v.shape[0] || width > v.shape[1] {
		_, l := s.vector.Episode(i)
		return fmt.Errorf("%v has %d x %d cells, but the view has room for %d x %d: name it in the keyword levels, or use the view window",
			l, height, width, v.shape[0], v.shape[1])
	}
	if len(s.board) == len(row) {
		copy(row, s.board)
		return nil
	}
	for at := range row {
		row[at] = s.spec.Grid.Outside
	}
	for y := range height {
		copy(row[y*v.shape[1]:], s.board[y*width:][:width])
	}
	return nil
}
