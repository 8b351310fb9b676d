package lifter

import "github.com/dashgym/dashgym/internal/feature"

const (
	featureVersion = 1
	sight          = 4 // cells each way
	maxActive      = (2*sight+1)*(2*sight+1) + 70
	// restless is how many turns with no lambda make giving up a choice even though one seems to be in reach.
	restless = 20
)

var (
	lengthEdges = []int{1, 2, 3, 4, 6, 9, 13, 20, 32}
	countEdges  = []int{1, 2, 3, 5, 8, 13, 21, 40}
	excessEdges = []int{1, 2, 3, 5, 9}
	depthEdges  = []int{-4, -2, -1, 0, 1, 2, 3, 5, 9}
)

// rangedIf adds nothing unless the value applies.
func rangedIf(list *feature.List, applies bool, value int, edges []int) {
	if applies {
		list.Counted(value, edges)
	} else {
		list.OneOf(-1, len(edges)+1)
	}
}

func (g *Game) describe(list *feature.List, legal []bool) {
	m, w := &g.mine, walksPool.Get().(*walks)
	defer walksPool.Put(w)
	w.search(m)
	describeSurroundings(m, list)
	describeWays(m, w, list)

	left, idle, flooded := m.Total-m.Collected, m.Turn-g.lastFind, m.Water > 0 || m.Flooding > 0
	list.Counted(left, countEdges)
	list.Counted(left-w.lambdas, countEdges)
	list.Counted(m.higherRocks-m.Opened, countEdges)
	list.Counted(m.Collected, countEdges)
	list.Counted(idle, countEdges)
	list.OneOf(feature.Bit(m.Still())+2*int(g.last), 2*int(commandCount))
	rangedIf(list, m.Growth > 0, m.Razors, countEdges)
	rangedIf(list, m.Growth > 0, m.Growth-m.Turn%max(1, m.Growth), countEdges)
	rangedIf(list, flooded, m.Robot/m.Stride-m.Water, depthEdges)
	rangedIf(list, m.Wet > 0, m.Waterproof-m.Wet, countEdges)
	rangedIf(list, m.Wet > 0, m.Waterproof-m.Wet-w.nearest(toDryLand), depthEdges)
	rangedIf(list, m.Flooding > 0, m.Flooding-m.Turn%max(1, m.Flooding), countEdges)

	for move := range Wait {
		legal[move] = m.CanMove(m.Robot, move)
	}
	inReach := w.lambdas > 0 || left == 0 && w.nearest(toLift) > 0
	legal[Wait], legal[Shave], legal[Abort] = true, m.CanShave(), !inReach || idle >= restless || m.Wet > 0 && m.Wet >= m.Waterproof
}

// describeSurroundings leaves out earth, which is the commonest.
func describeSurroundings(m *Mine, list *feature.List) {
	x, y := m.Robot%m.Stride, m.Robot/m.Stride
	for row := y - sight; row <= y+sight; row++ {
		for column := x - sight; column <= x+sight; column++ {
			kind := -1
			if row >= 0 && row < m.Height+2 && column >= 0 && column < m.Stride {
				if cell := m.Cells[row*m.Stride+column]; cell != Earth && cell != Robot {
					kind = int(cell)
				}
			}
			list.OneOf(kind, int(Robot))
		}
	}
}

func describeWays(m *Mine, w *walks, list *feature.List) {
	done := m.Collected == m.Total
	for goal := range goalKinds {
		least, moves := w.nearest(goal), 0
		for move, way := range &w.ways {
			moves |= feature.Bit(least > 0 && way.nearest[goal] == least) << move
		}
		// The way to the lift means one thing while lambdas are left and another after, and so for the others.
		list.OneOf(16*feature.Bit(w.lambdas == 0)+16*feature.Bit(done)+moves, 48)
		list.Counted(least, lengthEdges)
	}
	for move, way := range &w.ways {
		rangedIf(list, way.lambdas > 0, way.nearest[toLambda]-w.nearest(toLambda), excessEdges)
		list.Counted(way.lambdas, countEdges)
		rangedIf(list, way.lambdas > 0 && m.Flooding > 0, way.deepest-m.Water, depthEdges)
		list.Flag(m.CanMove(m.Robot, Command(move)) && m.overhung(m.Robot+m.Offset(Command(move))))
	}
	list.Flag(m.overhung(m.Robot))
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
