package bridge

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
)

// The views in which observations can come.
const (
	featuresView = "features"  // the active features' numbers, padded with the number of features
	multiHotView = "multi_hot" // a byte for each feature
	gridView     = "grid"
)

const maxSharedBytes = 2 << 30

// An array is where one lies in the file, with its type as NumPy names it.
type array struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Shape  []int  `json:"shape"`
}

// shared is the mapped file. Its arrays have a row for each seat of each game.
type shared struct {
	vector   *env.Vector
	view     string
	path     string
	memory   mmap.MMap
	arrays   []array
	size     int
	rowBytes int // of an observation
	padding  []env.Feature

	actions             []int64
	observations, final []byte
	legal               []bool
	rewards             []float32
	scores              []float64 // of the episode that has just ended, if one has
	status              []env.Status
}

func newShared(vector *env.Vector, games int, view string) (*shared, error) {
	s, spec := &shared{vector: vector, view: view}, vector.Spec()
	kind, shape := "u1", []int{spec.Features}
	switch gridder, hasGrid := vector.Game(0).(env.Gridder); {
	case view == featuresView:
		kind, shape, s.rowBytes = "u2", []int{spec.MaxActive}, 2*spec.MaxActive
		s.padding = slices.Repeat([]env.Feature{env.Feature(spec.Features)}, spec.MaxActive)
	case view == multiHotView:
		s.rowBytes = spec.Features
	case view != gridView:
		return nil, suggest.Unknown("view", view, []string{featuresView, multiHotView, gridView})
	case !hasGrid:
		return nil, fmt.Errorf("%s has no grid", spec.Name)
	default:
		grid, width := gridder.Grid(0, nil)
		shape, s.rowBytes = []int{len(grid) / width, width}, len(grid)
	}
	rows := games * spec.Seats
	layOut := func() {
		s.arrays, s.size = nil, 0
		s.actions = place[int64](s, rows, array{Name: "actions", Type: "i8"})
		s.observations = place[byte](s, rows*s.rowBytes, array{Name: "observations", Type: kind, Shape: shape})
		s.final = place[byte](s, rows*s.rowBytes, array{Name: "final", Type: kind, Shape: shape})
		s.legal = place[bool](s, rows*spec.Actions, array{Name: "legal", Type: "i1", Shape: []int{spec.Actions}})
		s.rewards = place[float32](s, rows, array{Name: "rewards", Type: "f4"})
		s.scores = place[float64](s, rows, array{Name: "scores", Type: "f8"})
		s.status = place[env.Status](s, rows, array{Name: "status", Type: "u1"})
	}
	layOut() // once to measure, and again when there is memory
	if err := s.open(); err != nil {
		return nil, fmt.Errorf("shared memory of %d MiB: %w", s.size>>20, err)
	}
	layOut()
	return s, nil
}

func place[T any](s *shared, count int, a array) []T {
	const line = 64
	a.Offset, a.Shape = s.size, append([]int{}, a.Shape...)
	s.arrays, s.size = append(s.arrays, a), s.size+(count*int(unsafe.Sizeof(*new(T)))+line-1)/line*line
	if s.memory == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&s.memory[a.Offset])), count)
}

func (s *shared) open() error {
	if s.size > maxSharedBytes {
		return fmt.Errorf("the limit is %d", maxSharedBytes>>20)
	}
	var err error
	for _, dir := range []string{"/dev/shm", ""} { // the first has no disk behind it, but may be small or absent
		if err = s.openIn(dir); err == nil {
			break
		}
	}
	return err
}

func (s *shared) openIn(dir string) error {
	file, err := os.CreateTemp(dir, "dashgym-")
	if err != nil {
		return err
	}
	// Writing it all now turns a lack of room into an error, where a later store would be a crash.
	if _, err = file.Write(make([]byte, s.size)); err == nil {
		s.path = file.Name()
		s.memory, err = mmap.Map(file, mmap.RDWR, 0)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// close ignores errors: the other program removes the file as soon as it has mapped it, where it can.
func (s *shared) close() { _, _ = s.memory.Unmap(), os.Remove(s.path) }

func (s *shared) put(batch *env.Batch, err error) error {
	if err != nil {
		return err
	}
	seats := len(batch.Rewards) / len(batch.Status)
	copy(s.rewards, batch.Rewards)
	for row, seen := range batch.Observations {
		game := s.vector.Game(row / seats)
		copy(s.legal[row*len(seen.Legal):], seen.Legal)
		s.putFeatures(s.observations, row, seen.Features)
		s.putGrid(s.observations, row, game)
		if s.status[row], s.scores[row] = batch.Status[row/seats], game.Score(row%seats); s.status[row] != env.Running {
			s.putFeatures(s.final, row, batch.Endings[row].Last.Features)
			s.scores[row] = batch.Endings[row].Score
		}
	}
	return nil
}

func (s *shared) putFeatures(into []byte, row int, features []env.Feature) {
	switch cells := into[row*s.rowBytes:][:s.rowBytes]; s.view {
	case featuresView:
		numbers := unsafe.Slice((*env.Feature)(unsafe.Pointer(&cells[0])), len(s.padding))
		copy(numbers[copy(numbers, features):], s.padding)
	case multiHotView:
		clear(cells)
		for _, feature := range features {
			cells[feature] = 1
		}
	}
}

// putGrid is for games with one seat, where a row is a game.
func (s *shared) putGrid(into []byte, row int, game env.Game) {
	if s.view == gridView {
		cells := into[row*s.rowBytes:][:s.rowBytes:s.rowBytes]
		grid, _ := game.(env.Gridder).Grid(0, cells)
		copy(cells, grid)
	}
}
