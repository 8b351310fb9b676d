// Package shelesnake is the game in which teams of three robots race for meteorite fragments on a disc.
// docs/shelesnake.md has the rules.
package shelesnake

import (
	"math"
	"math/rand/v2"

	"github.com/dashgym/dashgym/internal/hashrand"
)

// The numbers that no setting changes.
const (
	TeamSize  = 3
	Fragments = 100
	pickReach = 1.0
)

// A World is a round's state. Robot i belongs to player i/TeamSize. Its fields are for reading.
type World struct {
	Seed      uint64
	Radius    float64
	Tick      int
	Ticks     int // the round's length
	Robots    []Point
	Scores    []int // by robot
	Fragments [Fragments]Point

	velocities []Point
	random     *rand.Rand
	pcg        rand.PCG
	robotIndex index
	leads      [Fragments]lead
	claims     []claim
}

// A lead is the robot nearest to a fragment.
type lead struct {
	robot  int
	square float64 // of its distance
	tied   bool
}

// A claim is the nearest of the fragments that a robot leads the race for.
type claim struct {
	fragment int
	square   float64
}

func (w *World) start(seed uint64, players, ticks int, radius float64) {
	n := players * TeamSize
	if len(w.Robots) != n {
		w.Robots, w.velocities, w.Scores, w.claims = make([]Point, n), make([]Point, n), make([]int, n), make([]claim, n)
		w.random = rand.New(&w.pcg)
	}
	w.Seed, w.Radius, w.Tick, w.Ticks = seed, radius, 0, ticks
	w.pcg.Seed(hashrand.Uint64(seed), hashrand.Uint64(seed, 1))
	for i := range w.Robots {
		w.Robots[i], w.velocities[i], w.Scores[i] = w.randomPlace(), Point{}, 0
	}
	w.robotIndex.build(w.Robots, radius)
	for f := range w.Fragments {
		w.land(f)
	}
	w.findClaims()
}

func (w *World) randomPlace() Point {
	for {
		if p := (Point{w.random.Float64() - 0.5, w.random.Float64() - 0.5}); p.square() <= 0.25 {
			return p.times(2 * w.Radius)
		}
	}
}

func (w *World) land(f int) {
	w.Fragments[f] = w.randomPlace()
	w.findLead(f, 0.8/w.robotIndex.scale)
}

// step plays a tick.
func (w *World) step(headings []Heading) {
	for i := range w.Robots {
		if headings[i] != Keep {
			w.velocities[i] = headings[i].Velocity()
		}
		p := w.Robots[i].plus(w.velocities[i])
		if p.square() > w.Radius*w.Radius {
			p = p.times(w.Radius / p.Length())
		}
		w.Robots[i] = p
	}
	w.Tick++
	w.robotIndex.build(w.Robots, w.Radius)
	for f, at := range &w.Fragments {
		// Whoever leads now is no further off than the last leader is.
		w.findLead(f, w.Robots[w.leads[f].robot].Minus(at).Length()+1e-6)
		if w.leads[f].square <= pickReach*pickReach {
			w.Scores[w.picker(f)]++
			w.land(f)
		}
	}
	w.findClaims()
}

// findLead looks within reach of the fragment first.
func (w *World) findLead(f int, reach float64) {
	at, x := w.Fragments[f], &w.robotIndex
	for ; ; reach *= 2 {
		// Comparing the bits of squares needs no branches, which would be mispredicted.
		robot, best, second := -1, math.Float64bits(reach*reach), uint64(math.MaxUint64)
		b := x.around(at, reach)
		for y := b.top; y <= b.bottom; y++ {
			for _, e := range x.row(b, y) {
				square := math.Float64bits(e.Minus(at).square())
				if square < best {
					robot = e.id
				}
				best, second = min(best, square), min(second, max(best, square))
			}
		}
		if robot >= 0 {
			w.leads[f] = lead{robot, math.Float64frombits(best), best == second}
			return
		}
	}
}

// leading reports whether no robot is nearer to the fragment than this one.
func (w *World) leading(robot, f int) bool {
	return w.Robots[robot].Minus(w.Fragments[f]).square() <= w.leads[f].square
}

// picker draws lots among the robots that are nearest to a fragment.
func (w *World) picker(f int) int {
	winner, best := w.leads[f].robot, uint64(0)
	for robot := 0; w.leads[f].tied && robot < len(w.Robots); robot++ {
		if !w.leading(robot, f) {
			continue
		}
		if lot := hashrand.Uint64(w.Seed, uint64(w.Tick), uint64(f), uint64(robot)); lot >= best {
			winner, best = robot, lot
		}
	}
	return winner
}

func (w *World) findClaims() {
	for i := range w.claims {
		w.claims[i] = claim{-1, math.MaxFloat64}
	}
	for f, l := range &w.leads {
		from, to := l.robot, l.robot+1
		if l.tied {
			from, to = 0, len(w.Robots)
		}
		for robot := from; robot < to; robot++ {
			if l.square < w.claims[robot].square && (!l.tied || w.leading(robot, f)) {
				w.claims[robot] = claim{f, l.square}
			}
		}
	}
}

// Claim returns the nearest fragment that no other robot is closer to, or -1.
func (w *World) Claim(robot int) int { return w.claims[robot].fragment }

// Score is the sum over a player's robots. Players count from 0.
func (w *World) Score(player int) (score int) {
	for _, s := range w.Scores[player*TeamSize:][:TeamSize] {
		score += s
	}
	return score
}

// Players is how many there are.
func (w *World) Players() int { return len(w.Robots) / TeamSize }

// ElbowRoom is the distance within which other robots push a robot away.
const ElbowRoom = 40.0

// Push points away from the other robots and from the edge, which acts as a mirror would.
func (w *World) Push(robot int) (push Point) {
	at, x := w.Robots[robot], &w.robotIndex
	b := x.around(at, ElbowRoom)
	for y := b.top; y <= b.bottom; y++ {
		for _, e := range x.row(b, y) {
			push = push.plus(Repulsion(at.Minus(e.Point)))
		}
	}
	if out := at.Length(); out > w.Radius-ElbowRoom/2 && out > 0 {
		push = push.plus(Repulsion(at.times(-2 * (w.Radius - out + 0.5) / out)))
	}
	return push
}

// Repulsion is the push from something that lies back along the vector. It is a whole multiple of 2^-30 each way,
// so pushes add up exactly, in any order.
func Repulsion(away Point) Point {
	const rounder = 3 << 21
	square := away.square()
	room := ElbowRoom*ElbowRoom - square
	push := away.times((room + math.Abs(room)) / (square + 1))
	return Point{push.X + rounder - rounder, push.Y + rounder - rounder}
}
