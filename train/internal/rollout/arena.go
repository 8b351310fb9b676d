package rollout

import "github.com/dashgym/dashgym/env"

// An arena hands out slices from large blocks, which it uses again after reset. It never copies a block to grow.
type arena[T any] struct {
	blocks [][]T
	next   int // the first block not yet in use
	free   []T
}

func (a *arena[T]) reset() { a.next, a.free = 0, nil }

// room returns n elements, which are handed out again unless they are kept.
func (a *arena[T]) room(n int) []T {
	for len(a.free) < n {
		if a.next == len(a.blocks) {
			a.blocks = append(a.blocks, make([]T, max(4096, 16*n)))
		}
		a.free, a.next = a.blocks[a.next], a.next+1
	}
	return a.free[:n:n]
}

// take returns n elements that hold until reset, or nil if n is 0.
func (a *arena[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	taken := a.room(n)
	a.free = a.free[n:]
	return taken
}

// A store holds many observations in a few allocations.
type store struct {
	features arena[env.Feature]
	legal    arena[bool]
	cells    arena[uint8]
	numbers  arena[float32]
}

func (s *store) reset() {
	s.features.reset()
	s.legal.reset()
	s.cells.reset()
	s.numbers.reset()
}

// observe fills o with the views that the pattern has room for.
func (s *store) observe(o, pattern *env.Observation, game env.Game, seat int) {
	o.Legal, o.Acting = s.legal.take(len(pattern.Legal)), true
	o.Values, o.Channels = s.numbers.take(len(pattern.Values)), s.numbers.take(len(pattern.Channels))
	o.Cells, o.Features = s.cells.take(len(pattern.Cells)), nil
	room := cap(pattern.Features)
	if room > 0 {
		o.Features = s.features.room(room)[:0]
	}
	o.See(game, seat)
	s.features.take(min(len(o.Features), room))
}

func (s *store) clone(numbers []float32) []float32 {
	return append(s.numbers.take(len(numbers))[:0], numbers...)
}
