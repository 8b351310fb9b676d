package lifter

import "sync"

// maxWalked bounds the cost of an observation on a large map.
const maxWalked = 2500

// The kinds of place that the features give the way to.
const (
	toLambda = iota
	toLift
	toRazor
	toOpener // a place from which a higher-order rock can be dropped or pushed
	toBeard
	toDryLand
	goalKinds
)

// A way is what lies in the direction of one move.
type way struct {
	nearest [goalKinds]int // how many steps away, or 0
	lambdas int            // to which this move starts a shortest walk
	deepest int            // the row of the lowest of those
}

// walks is a breadth-first search from the robot over the grid as it stands. It knows trampolines and pushing, but not
// what falls.
type walks struct {
	ways      [Wait]way
	lambdas   int
	firstMove []uint8 // for each place, a bit for each move that starts a shortest walk there
	length    []int16
	queue     []int32
}

// Copies of games come and go in a search, so they share this memory.
var walksPool = sync.Pool{New: func() any { return new(walks) }}

// search may be told that it is enough to find one lambda.
func (w *walks) search(m *Mine, oneLambda bool) {
	if len(w.length) < len(m.Cells) {
		w.firstMove, w.length = make([]uint8, len(m.Cells)), make([]int16, len(m.Cells))
	}
	w.ways, w.lambdas, w.queue, w.length[m.Robot] = [Wait]way{}, 0, append(w.queue[:0], int32(m.Robot)), 1
	offsets := [Wait]int{-1, 1, m.Stride, -m.Stride}
	for i := 0; i < min(len(w.queue), maxWalked); i++ { //nolint:intrange // the queue grows
		at := int(w.queue[i])
		first, length := w.firstMove[at], w.length[at]+1
		if i > 0 && w.arrive(m, at) {
			continue
		}
		if oneLambda && w.lambdas > 0 {
			break
		}
		for move, offset := range &offsets {
			to := at + offset
			if cell := m.Cells[to]; cell == Trampoline {
				to = m.Landing(to)
			} else if !cell.Walkable() && cell != ClosedLift && cell != Beard && (cell > HigherRock || !m.CanMove(at, Command(move))) {
				continue
			}
			if i == 0 {
				first = 1 << move
			}
			if w.length[to] == 0 {
				w.length[to], w.queue = length, append(w.queue, int32(to))
			}
			if w.length[to] == length {
				w.firstMove[to] |= first
			}
		}
	}
	for _, at := range w.queue {
		w.length[at], w.firstMove[at] = 0, 0
	}
}

// arrive notes what is at a place, and reports whether walks end there.
func (w *walks) arrive(m *Mine, at int) (end bool) {
	if m.Opened < m.higherRocks {
		if above := m.Cells[at+m.Stride]; above == HigherRock && m.Cells[at] != Wall || m.Cells[at] == HigherRock {
			w.note(toOpener, at, m)
		}
	}
	if m.Wet > 0 && at >= (m.Water+1)*m.Stride {
		w.note(toDryLand, at, m)
	}
	switch m.Cells[at] {
	case Lambda:
		w.lambdas++
		w.note(toLambda, at, m)
	case Razor:
		w.note(toRazor, at, m)
	case OpenLift, ClosedLift:
		w.note(toLift, at, m)
		return true
	case Beard:
		w.note(toBeard, at, m)
		return m.Razors == 0
	default:
	}
	return false
}

func (w *walks) note(goal, at int, m *Mine) {
	for move := range w.ways {
		if w.firstMove[at]>>move&1 == 0 {
			continue
		}
		way := &w.ways[move]
		if way.nearest[goal] == 0 {
			way.nearest[goal] = int(w.length[at]) - 1
		}
		if goal == toLambda {
			if way.lambdas++; way.deepest == 0 || at < way.deepest*m.Stride {
				way.deepest = at / m.Stride
			}
		}
	}
}

// nearest is the length of the shortest walk to a goal, or 0 if there is none.
func (w *walks) nearest(goal int) (least int) {
	for _, way := range &w.ways {
		if n := way.nearest[goal]; n > 0 && (least == 0 || n < least) {
			least = n
		}
	}
	return least
}
