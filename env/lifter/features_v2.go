package lifter

import (
	"sync"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

// Version 2 has the groups of version 1, with buckets for larger mines, and adds what a window cannot show: which places
// are the only way to others, other walks than the shortest, and where the robot has just been. Like version 1, it
// describes the mine as it stands, and plays no turn ahead.

const (
	narrowSide  = 2*narrowSight + 1
	maxActiveV2 = maxActive + 3*narrowSide*narrowSide + 60

	enoughQuiet = 5
)

var (
	longEdges   = []int{1, 2, 3, 4, 6, 9, 13, 20, 32, 60}
	manyEdges   = []int{1, 2, 3, 5, 8, 13, 21, 40, 70, 120}
	beyondEdges = []int{1, 3, 10}

	layoutV2 feature.Layout
	groupsV2 = declareGroupsV2()
)

type routeGroups struct {
	moves    feature.Table
	distance counts
}

type featureGroupsV2 struct {
	featureGroups
	narrows, liftNarrows, cutOff feature.Cells
	ahead                        [Wait]struct {
		cells counts
		share feature.Table
	}
	trail           [Wait + 1]counts
	detours         [detourKinds]routeGroups
	found           [detourKinds]counts
	lowest, highest routeGroups
	lowestHeight    counts
	unseen          env.Feature
}

func declareGroupsV2() (g featureGroupsV2) {
	l := &layoutV2
	g.featureGroups = declareGroups(l, longEdges, manyEdges)
	g.narrows = l.Window("only way to", narrowSight, "no lambda", "1..2 lambdas", "3..9 lambdas", "10 or more lambdas")
	g.liftNarrows = l.Window("only way to the lift", narrowSight, "yes")
	g.cutOff = l.Window("out of reach", narrowSight, "lambda")
	for move, name := range commandNames[:Wait] {
		name += ", with no way back"
		g.ahead[move].cells = l.Counts(name+": cells", manyEdges...)
		g.ahead[move].share = l.Table(name, feature.OneOf("lambdas", "none", "under half", "most", "all"), feature.OneOf("lift", "no", "yes"))
	}
	for move, name := range commandNames[:Wait+1] {
		g.trail[move] = l.Counts(name+": recent visits", 1, 2, 3, 5)
	}
	declareRoute := func(name string, phases ...string) routeGroups {
		return routeGroups{l.Table(name, feature.OneOf("", phases...), feature.Named(16, nameMoves)), l.Counts(name+": distance", longEdges...)}
	}
	for kind, name := range [detourKinds]string{"nearest by a quiet walk", "nearest with no jump", "nearest behind rocks"} {
		g.detours[kind] = declareRoute(name, "lambdas in reach", "no lambda in reach")
		g.found[kind] = l.Counts(name+": how many", 1, 2, 3, enoughQuiet)
	}
	g.lowest, g.highest = declareRoute("lowest lambda", "dry mine", "rising water"), declareRoute("highest lambda", "dry mine", "rising water")
	g.lowestHeight = l.Counts("lowest lambda: height above the water", depthEdges...)
	g.unseen = l.Flag("the mine goes on beyond the walks")
	return g
}

// A survey is the memory that an observation needs.
type survey struct {
	plain, other walks
	narrows      narrows
}

// Copies of games come and go in a search, so they share this memory.
var surveys = sync.Pool{New: func() any { return new(survey) }}

// describeV2 needs the plain walks to have been searched.
func (g *Game) describeV2(list []env.Feature, s *survey) []env.Feature {
	m, f, w := &g.mine, &groupsV2, &s.plain
	list = g.describe(list, &f.featureGroups, w)
	list = s.describeDetours(s.describeNarrows(list, m), m)
	if w.lambdas > 0 {
		rising := feature.Bit(m.Flooding > 0)
		list = f.highest.describe(f.lowest.describe(list, rising, w.lowest), rising, w.highest)
		list = appendIf(list, m.flooded(), f.lowestHeight.Of(w.lowest.to/m.Stride-m.Water))
	}
	for move, to := range m.neighbours(m.Robot) {
		list = append(list, f.trail[move].Of(g.visits(to)))
	}
	list = append(list, f.trail[Wait].Of(g.visits(m.Robot)))
	return appendIf(list, len(w.queue) > maxWalked, f.unseen)
}

func (r *routeGroups) describe(list []env.Feature, phase int, to route) []env.Feature {
	return append(list, r.moves.Of(phase, int(to.moves)), r.distance.Of(to.length))
}

func (s *survey) describeNarrows(list []env.Feature, m *Mine) []env.Feature {
	f, w := &groupsV2, &s.plain
	s.narrows.find(m, w)
	for _, n := range s.narrows.near {
		list = append(list, f.narrows.At(n.dx, n.dy, feature.Bucket(n.beyond.lambdas, beyondEdges)))
		list = appendIf(list, n.beyond.lifts > 0, f.liftNarrows.At(n.dx, n.dy, 0))
	}
	for move, r := range &s.narrows.ahead {
		if r.cells > 0 {
			share := feature.Bit(r.lambdas > 0) + feature.Bit(2*r.lambdas >= w.lambdas) + feature.Bit(r.lambdas >= w.lambdas)
			list = append(list, f.ahead[move].cells.Of(r.cells), f.ahead[move].share.Of(share, r.lifts))
		}
	}
	x, y := m.Robot%m.Stride, m.Robot/m.Stride
	for row := max(1, y-narrowSight); row <= min(m.Height, y+narrowSight); row++ {
		for column := max(1, x-narrowSight); column <= min(m.Width, x+narrowSight); column++ {
			if at := row*m.Stride + column; m.Cells[at] == Lambda && w.marks[at].length == 0 {
				list = append(list, f.cutOff.At(column-x, row-y, 0))
			}
		}
	}
	return list
}

func (s *survey) describeDetours(list []env.Feature, m *Mine) []env.Feature {
	f, w := &groupsV2, &s.plain
	someCutOff := w.lambdas < m.Total-m.Collected || w.nearest(toLift) == 0
	for kind, enough := range [detourKinds]int{
		quiet: enoughQuiet, onFoot: enoughQuiet * feature.Bit(len(m.Jumps) > 0), digging: feature.Bit(someCutOff),
	} {
		if enough > 0 {
			nearest, goals := s.other.detour(m, detour(kind), w, enough)
			list = append(f.detours[kind].describe(list, feature.Bit(w.lambdas == 0), nearest), f.found[kind].Of(goals))
		}
	}
	return list
}

// visits counts the turns that the robot has lately begun in a place, since its last lambda.
func (g *Game) visits(at int) (n int) {
	for turn := max(g.lastFind, g.mine.Turn-len(g.trail)); turn < g.mine.Turn; turn++ {
		n += feature.Bit(int(g.trail[turn%len(g.trail)]) == at)
	}
	return n
}
