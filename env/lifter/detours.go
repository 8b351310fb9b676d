package lifter

import (
	"math/bits"

	"github.com/dashgym/dashgym/env/feature"
)

// A detour is a kind of walk with other rules than the plain one. The plain walk to the nearest lambda is often a trap,
// and a network that knew of no other would be drawn back to it again and again.
type detour int

const (
	quiet   detour = iota // lets no rock move, and keeps out of water and off trampolines
	onFoot                // keeps off trampolines
	digging               // goes through rocks and beards, to what the plain walks do not reach
	detourKinds
)

// A route is the shortest walks to one place. With a length of 0 there is none.
type route struct {
	moves  uint8 // a bit for each that starts one
	length int
	to     int
}

func (w *walks) routeTo(at int) route {
	return route{w.marks[at].first, int(w.marks[at].length) - 1, at}
}

// detour returns the route to the nearest goal, and counts the goals until it has enough.
func (w *walks) detour(m *Mine, kind detour, plain *walks, enough int) (nearest route, goals int) {
	w.start(m)
	defer w.clear()
	for i := 0; i < min(len(w.queue), maxWalked) && goals < enough; i++ {
		at := int(w.queue[i])
		isGoal := m.Cells[at] == Lambda && at >= plain.floor || m.Cells[at] == OpenLift
		if kind == digging {
			isGoal = (isGoal || m.Cells[at] == HigherRock) && plain.marks[at].length == 0
		}
		if isGoal {
			if goals++; goals == 1 {
				nearest = w.routeTo(at)
			}
		}
		next := m.neighbours(at)
		var exits uint8
		switch kind {
		case quiet:
			exits = w.quietExits(m, at, &next)
		case onFoot:
			exits = footways.sides(m, &next) | m.pushes(at)
		default:
			exits = (footways | 1<<Rock | 1<<HigherRock | 1<<Beard).sides(m, &next)
		}
		w.extend(m, at, exits, &next)
	}
	return nearest, goals
}

func (w *walks) quietExits(m *Mine, at int, next *[Wait]int) (exits uint8) {
	untried := footways.sides(m, next)
	for move, to := range next {
		untried &^= uint8(feature.Bit(uint16(w.marks[to].length-1) < uint16(w.marks[at].length))) << move // a shorter walk leads there
	}
	for ; untried != 0; untried &= untried - 1 {
		if move := bits.TrailingZeros8(untried); !m.isUnderWater(next[move]) && !m.loosens(at, next[move]) {
			exits |= 1 << move
		}
	}
	return exits
}

func (m *Mine) isUnderWater(at int) bool { return at < (m.Water+1)*m.Stride }

// loosens reports whether a rock could move once the robot has walked through two neighbouring places.
func (m *Mine) loosens(from, to int) bool {
	cells, above, below := m.Cells, to+m.Stride, to-m.Stride
	return cells[above].IsRock() ||
		m.slidesInto(above) && (cells[above] == Empty || above == from) ||
		m.slidesInto(to) && (cells[below] == Empty || below == from)
}

// slidesInto reports whether a rock would slide towards a place if that and the one below were empty.
func (m *Mine) slidesInto(at int) bool {
	cells, below := m.Cells, at-m.Stride
	return cells[at-1].IsRock() && (cells[below-1].IsRock() || cells[below-1] == Lambda) || cells[at+1].IsRock() && cells[below+1].IsRock()
}
