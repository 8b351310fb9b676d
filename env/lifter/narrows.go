package lifter

import (
	"math"
	"math/bits"

	"github.com/dashgym/dashgym/env/feature"
)

// A region is a part of the mine.
type region struct{ cells, lambdas, lifts int }

func (r *region) add(o region) {
	*r = region{r.cells + o.cells, r.lambdas + o.lambdas, r.lifts + o.lifts}
}

// A narrow is a place through which all walks to a region go.
type narrow struct {
	dx, dy int // from the robot
	beyond region
}

// narrows finds the articulation points among the places that some walks have reached, by Tarjan's depth-first search.
// Pushes and jumps go one way only, so around those it can be wrong.
type narrows struct {
	near  []narrow     // those within narrowSight of the robot
	ahead [Wait]region // what each move leads to, if the robot cannot come back

	mine    *Mine
	walks   *walks
	order   []int32 // in which the places were visited, from 1
	visited int32
}

const narrowSight = 3

func (n *narrows) find(m *Mine, w *walks) {
	if len(n.order) < len(m.Cells) {
		n.order = make([]int32, len(m.Cells))
	}
	n.mine, n.walks, n.near, n.ahead = m, w, n.near[:0], [Wait]region{}
	n.order[m.Robot], n.visited = 1, 1
	var first [Wait]int32 // the order of the place that each move leads to
	next := m.neighbours(m.Robot)
	m.jump(&next)
	for move, to := range &next {
		if w.marks[m.Robot].exits>>move&1 == 0 {
			continue
		}
		if n.order[to] == 0 {
			first[move] = n.visited + 1
			_, n.ahead[move] = n.visit(to)
			continue
		}
		for earlier := range move { // the last search that began before it found it
			if first[earlier] != 0 && first[earlier] <= n.order[to] {
				n.ahead[move] = n.ahead[earlier]
			}
		}
	}
	for _, at := range w.queue {
		n.order[at] = 0
	}
}

// visit returns the earliest place that can be reached from what it newly finds, and the region that this is.
func (n *narrows) visit(at int) (earliest int32, found region) {
	m := n.mine
	n.visited++
	n.order[at], earliest = n.visited, n.visited
	found = region{1, feature.Bit(m.Cells[at] == Lambda), feature.Bit(at == m.Lift)}
	exits, next := n.walks.marks[at].exits, m.neighbours(at)
	if exits == 0 {
		n.order[at] = math.MaxInt32 // no walk goes through, so it joins nothing up
		return earliest, found
	}
	if len(m.Jumps) > 0 {
		m.jump(&next)
	}
	if n.walks.routeTo(at).length == 1 { // the robot's place is no exit, but it is joined to this one
		earliest = 1
	}
	var beyond region
	for ; exits != 0; exits &= exits - 1 {
		to := next[bits.TrailingZeros8(exits)&3]
		back := n.order[to]
		if back == 0 {
			var part region
			back, part = n.visit(to)
			if found.add(part); back >= n.order[at] {
				beyond.add(part)
			}
		}
		earliest = min(earliest, back)
	}
	if beyond.cells > 0 {
		if dx, dy := m.fromRobot(at); max(dx, -dx, dy, -dy) <= narrowSight {
			n.near = append(n.near, narrow{dx, dy, beyond})
		}
	}
	return earliest, found
}

func (m *Mine) fromRobot(at int) (dx, dy int) {
	return at%m.Stride - m.Robot%m.Stride, at/m.Stride - m.Robot/m.Stride
}
