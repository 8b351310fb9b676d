package lifter

import "github.com/dashgym/dashgym/env/feature"

// These bound the cost of an observation on a large map.
const (
	maxWalked = 2500
	maxSought = 30_000
)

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
	searchRules
	ways            [Wait]way
	lambdas         int
	lowest, highest route // to the nearest of those lambdas

	marks []waymark // for each place
	queue []int32
}

// A waymark is what a search knows of a place. Sets of moves have a bit for each.
type waymark struct {
	length int16 // of the shortest walks there, plus 1; or 0 if there is none
	first  uint8 // the moves that start those
	exits  uint8 // the moves that can be made from there
}

type searchRules struct {
	limit     int  // of the places that are looked at
	persist   bool // goes past that, up to maxSought, until there is somewhere to go
	oneLambda bool // is enough
	floor     int  // lambdas in places before it do not count
}

func rulesOf(m *Mine, version int) searchRules {
	if version < 2 {
		return searchRules{limit: maxWalked}
	}
	return searchRules{limit: maxWalked, persist: true, floor: m.divingFloor()}
}

// divingFloor is the first place that is not too deep to come back from.
func (m *Mine) divingFloor() int { return max(0, m.Water+1-(m.Waterproof+1)/2) * m.Stride }

func (w *walks) start(m *Mine) {
	if len(w.marks) < len(m.Cells) {
		w.marks, w.queue = make([]waymark, len(m.Cells)), make([]int32, min(len(m.Cells), 4*maxSought)+int(Wait))
	}
	w.queue, w.marks[m.Robot] = append(w.queue[:0], int32(m.Robot)), waymark{length: 1}
}

// extend goes on from a place to those that its exits lead to. Which are new cannot be predicted, so it does not branch.
func (w *walks) extend(m *Mine, at int, exits uint8, next *[Wait]int) {
	marks, queue, n := w.marks, w.queue[:cap(w.queue)], len(w.queue)
	marks[at].exits = exits
	length, first := marks[at].length+1, marks[at].first
	for move, to := range next {
		if at == m.Robot {
			first = 1 << move
		}
		mark, open := &marks[to], int(exits>>move&1)
		isNew := open & feature.Bit(mark.length == 0)
		queue[n], n = int32(to), n+isNew
		reached := mark.length + length*int16(isNew)
		mark.length, mark.first = reached, mark.first|first&-uint8(open&feature.Bit(reached == length))
	}
	w.queue = queue[:n]
}

// clear has to follow each search.
func (w *walks) clear() {
	for _, at := range w.queue {
		w.marks[at] = waymark{}
	}
}

func (m *Mine) neighbours(at int) [Wait]int {
	return [Wait]int{at - 1, at + 1, at + m.Stride, at - m.Stride}
}

// A cellSet has a bit for each kind of cell.
type cellSet uint

const footways cellSet = 1<<Empty | 1<<Earth | 1<<Lambda | 1<<Razor | 1<<OpenLift

// sides returns the moves whose neighbours are in the set.
func (s cellSet) sides(m *Mine, next *[Wait]int) uint8 {
	cells := m.Cells
	return uint8(s>>(cells[next[0]]&15)&1 | s>>(cells[next[1]]&15)&1<<1 | s>>(cells[next[2]]&15)&1<<2 | s>>(cells[next[3]]&15)&1<<3)
}

// pushes returns the moves that push a rock.
func (m *Mine) pushes(at int) (moves uint8) {
	if m.Cells[at-1].IsRock() && m.Cells[at-2] == Empty {
		moves = 1 << Left
	}
	if m.Cells[at+1].IsRock() && m.Cells[at+2] == Empty {
		moves |= 1 << Right
	}
	return moves
}

// jump replaces the trampolines among some places by their targets.
func (m *Mine) jump(places *[Wait]int) {
	for i, at := range places {
		if m.Cells[at] == Trampoline {
			places[i] = m.Landing(at)
		}
	}
}

func (w *walks) search(m *Mine, rules searchRules) {
	const ways = footways | 1<<Trampoline | 1<<ClosedLift | 1<<Beard
	w.start(m)
	w.searchRules, w.ways, w.lambdas = rules, [Wait]way{}, 0
	alert := m.Opened < m.higherRocks || m.Wet > 0 // so that even an empty place may be a goal
	for i := 0; i < len(w.queue) && (i < w.limit || w.persist && i < maxSought && !w.hasGoal(m)); i++ {
		at := int(w.queue[i])
		if i > 0 && (alert || m.Cells[at] > Earth) && w.arrive(m, at) {
			continue
		}
		if w.oneLambda && w.lambdas > 0 {
			break
		}
		next := m.neighbours(at)
		exits := ways.sides(m, &next) | m.pushes(at)
		if len(m.Jumps) > 0 {
			m.jump(&next)
		}
		w.extend(m, at, exits, &next)
	}
}

// hasGoal reports whether a lambda is in reach, or the lift once there are none.
func (w *walks) hasGoal(m *Mine) bool {
	return w.lambdas > 0 || m.Collected == m.Total && w.nearest(toLift) > 0
}

func (m *Mine) endsWalks(at int) bool { return at == m.Lift || m.Cells[at] == Beard && m.Razors == 0 }

// arrive notes what is at a place, and reports whether walks end there.
func (w *walks) arrive(m *Mine, at int) (end bool) {
	if m.Opened < m.higherRocks {
		if above := m.Cells[at+m.Stride]; above == HigherRock && m.Cells[at] != Wall || m.Cells[at] == HigherRock {
			w.note(toOpener, at, m)
		}
	}
	if m.Wet > 0 && !m.isUnderWater(at) {
		w.note(toDryLand, at, m)
	}
	switch m.Cells[at] {
	case Lambda:
		if at >= w.floor {
			w.noteLambda(at, m)
		}
	case Razor:
		w.note(toRazor, at, m)
	case OpenLift, ClosedLift:
		w.note(toLift, at, m)
	case Beard:
		w.note(toBeard, at, m)
	default:
		return false
	}
	return m.endsWalks(at)
}

func (w *walks) noteLambda(at int, m *Mine) {
	if w.lambdas++; w.lambdas == 1 || at/m.Stride < w.lowest.to/m.Stride {
		w.lowest = w.routeTo(at)
	}
	if w.lambdas == 1 || at/m.Stride > w.highest.to/m.Stride {
		w.highest = w.routeTo(at)
	}
	w.note(toLambda, at, m)
}

func (w *walks) note(goal, at int, m *Mine) {
	for move := range w.ways {
		if w.marks[at].first>>move&1 == 0 {
			continue
		}
		way := &w.ways[move]
		if way.nearest[goal] == 0 {
			way.nearest[goal] = int(w.marks[at].length) - 1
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
