package lifter

import (
	"cmp"
	"strings"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

const (
	sight     = 4 // cells each way
	maxActive = (2*sight+1)*(2*sight+1) + 70
)

var (
	lengthEdges = []int{1, 2, 3, 4, 6, 9, 13, 20, 32}
	countEdges  = []int{1, 2, 3, 5, 8, 13, 21, 40}
	excessEdges = []int{1, 2, 3, 5, 9}
	depthEdges  = []int{-4, -2, -1, 0, 1, 2, 3, 5, 9}
)

var (
	layout feature.Layout
	groups = declareGroups(&layout, lengthEdges, countEdges)

	commandNames = []string{"left", "right", "up", "down", "wait", "shave", "abort"}
)

type counts = feature.Buckets[int]

type featureGroups struct {
	window feature.Cells // offsets are (right, up), as the contest counts
	goals  [goalKinds]struct {
		moves    feature.Table
		distance counts
	}
	ways [Wait]struct {
		excess, lambdas, deepest counts
		overhung                 env.Feature
	}
	overhung env.Feature

	left, outOfReach, unopened, collected, idle  counts
	last                                         feature.Table
	razors, growth, height, air, spareAir, flood counts
}

func declareGroups(layout *feature.Layout, lengthEdges, countEdges []int) (g featureGroups) {
	g.window = layout.Window("cell", sight, "empty", "earth", "lambda", "razor", "open lift", "trampoline", "rock",
		"higher-order rock", "beard", "wall", "closed lift", "target")
	phase := feature.OneOf("", "lambdas in reach", "no lambda in reach", "all collected")
	for goal, name := range [goalKinds]string{"lambda", "lift", "razor", "place to open a rock", "beard", "dry land"} {
		g.goals[goal].moves = layout.Table("nearest "+name, phase, feature.Named(16, nameMoves))
		g.goals[goal].distance = layout.Counts("nearest "+name+": distance", lengthEdges...)
	}
	for move, name := range commandNames[:Wait] {
		way := &g.ways[move]
		way.excess = layout.Counts(name+": extra steps to a lambda", excessEdges...)
		way.lambdas = layout.Counts(name+": lambdas that way", countEdges...)
		way.deepest = layout.Counts(name+": lowest lambda above the water", depthEdges...)
		way.overhung = layout.Flag(name + ": a rock would land there")
	}
	g.overhung = layout.Flag("a rock is about to land here")
	g.left = layout.Counts("lambdas left", countEdges...)
	g.outOfReach = layout.Counts("lambdas out of reach", countEdges...)
	g.unopened = layout.Counts("higher-order rocks", countEdges...)
	g.collected = layout.Counts("lambdas collected", countEdges...)
	g.idle = layout.Counts("turns since a lambda", countEdges...)
	g.last = layout.Table("", feature.OneOf("last command", commandNames...), feature.OneOf("rocks", "moving", "still"))
	g.razors = layout.Counts("razors", countEdges...)
	g.growth = layout.Counts("turns until beards grow", countEdges...)
	g.height = layout.Counts("height above the water", depthEdges...)
	g.air = layout.Counts("air", countEdges...)
	g.spareAir = layout.Counts("air left on reaching dry land", depthEdges...)
	g.flood = layout.Counts("turns until the water rises", countEdges...)
	return g
}

// nameMoves names a set of moves, which has a bit for each.
func nameMoves(set int) string {
	var names []string
	for move, name := range commandNames[:Wait] {
		if set>>move&1 != 0 {
			names = append(names, name)
		}
	}
	return "go=" + cmp.Or(strings.Join(names, "+"), "no way")
}

func appendIf(list []env.Feature, holds bool, f env.Feature) []env.Feature {
	if holds {
		return append(list, f)
	}
	return list
}

func (g *Game) describe(list []env.Feature, f *featureGroups, w *walks) []env.Feature {
	m := &g.mine
	list = f.describeWays(f.describeSurroundings(list, m), m, w)
	left := m.Total - m.Collected
	list = append(list, f.left.Of(left), f.outOfReach.Of(left-w.lambdas), f.unopened.Of(m.higherRocks-m.Opened),
		f.collected.Of(m.Collected), f.idle.Of(m.Turn-g.lastFind), f.last.Of(int(g.last), feature.Bit(m.Still())))
	if m.Growth > 0 {
		list = append(list, f.razors.Of(m.Razors), f.growth.Of(m.turnsUntil(m.Growth)))
	}
	if m.flooded() {
		list = append(list, f.height.Of(m.Robot/m.Stride-m.Water))
	}
	if air := m.Waterproof - m.Wet; m.Wet > 0 {
		list = append(list, f.air.Of(air), f.spareAir.Of(air-w.nearest(toDryLand)))
	}
	if m.Flooding > 0 {
		list = append(list, f.flood.Of(m.turnsUntil(m.Flooding)))
	}
	return list
}

func (m *Mine) flooded() bool { return m.Water > 0 || m.Flooding > 0 }

// turnsUntil is how long it is until something that happens once a period, or 0 if there is no period.
func (m *Mine) turnsUntil(period int) int { return period - m.Turn%max(1, period) }

// describeSurroundings leaves out earth, which is the commonest.
func (g *featureGroups) describeSurroundings(list []env.Feature, m *Mine) []env.Feature {
	x, y := m.Robot%m.Stride, m.Robot/m.Stride
	left, right := max(0, x-sight), min(m.Stride-1, x+sight)
	for row := max(0, y-sight); row <= min(m.Height+1, y+sight); row++ {
		for i, cell := range m.Cells[row*m.Stride+left : row*m.Stride+right+1] {
			if cell != Earth && cell != Robot {
				list = append(list, g.window.At(left+i-x, row-y, int(cell)))
			}
		}
	}
	return list
}

func (g *featureGroups) describeWays(list []env.Feature, m *Mine, w *walks) []env.Feature {
	// The way to the lift means one thing while lambdas are left and another after, and so for the others.
	phase := feature.Bit(w.lambdas == 0) + feature.Bit(m.Collected == m.Total)
	for goal := range goalKinds {
		least, moves := w.nearest(goal), 0
		for move := range w.ways {
			moves |= feature.Bit(least > 0 && w.ways[move].nearest[goal] == least) << move
		}
		list = append(list, g.goals[goal].moves.Of(phase, moves), g.goals[goal].distance.Of(least))
	}
	for move := range Wait {
		way, f := &w.ways[move], &g.ways[move]
		list = appendIf(list, way.lambdas > 0, f.excess.Of(way.nearest[toLambda]-w.nearest(toLambda)))
		list = append(list, f.lambdas.Of(way.lambdas))
		list = appendIf(list, way.lambdas > 0 && m.Flooding > 0, f.deepest.Of(way.deepest-m.Water))
		list = appendIf(list, m.CanMove(m.Robot, move) && m.overhung(m.Robot+m.Offset(move)), f.overhung)
	}
	return appendIf(list, m.overhung(m.Robot), g.overhung)
}

// overhung reports whether a rock is poised to land on a place, once the robot has gone there.
func (m *Mine) overhung(at int) bool {
	open := func(place int) bool { return m.Cells[place] == Empty || place == m.Robot }
	above := at + m.Stride
	top := above + m.Stride
	if top+1 >= len(m.Cells) || !open(above) {
		return false
	}
	return m.Cells[top].IsRock() || open(top) &&
		(m.Cells[top-1].IsRock() && (m.Cells[above-1].IsRock() || m.Cells[above-1] == Lambda) || m.Cells[top+1].IsRock() && m.Cells[above+1].IsRock())
}
