package shelesnake

import "math"

// An index is a grid over points. They are sorted by cell, so a row of cells is one stretch of memory.
type index struct {
	radius, scale float64
	side          int
	starts        []int32 // of each cell's entries
	entries       []entry
	cells         []int32
}

type entry struct {
	Point
	id int
}

func (x *index) line(at float64) int {
	return max(0, min(int((at+x.radius)*x.scale), x.side-1))
}

// build indexes points that lie on a disc, about one to a cell.
func (x *index) build(points []Point, radius float64) {
	if n := len(points); n != len(x.entries) {
		x.side = 1 + int(math.Sqrt(float64(n)))
		x.starts, x.entries, x.cells = make([]int32, x.side*x.side+1), make([]entry, n), make([]int32, n)
	}
	x.radius, x.scale = radius, float64(x.side)/(2*radius)
	clear(x.starts)
	for i, p := range points {
		x.cells[i] = int32(x.line(p.Y)*x.side + x.line(p.X))
		x.starts[x.cells[i]]++
	}
	var sum int32
	for cell, count := range x.starts {
		sum += count
		x.starts[cell] = sum
	}
	for i := len(points) - 1; i >= 0; i-- {
		x.starts[x.cells[i]]--
		x.entries[x.starts[x.cells[i]]] = entry{points[i], i}
	}
}

// A box is the cells that hold all the points within some reach of a place, and others.
type box struct{ left, right, top, bottom int }

func (x *index) around(p Point, reach float64) box {
	return box{x.line(p.X - reach), x.line(p.X + reach), x.line(p.Y - reach), x.line(p.Y + reach)}
}

func (x *index) row(b box, y int) []entry {
	return x.entries[x.starts[y*x.side+b.left]:x.starts[y*x.side+b.right+1]]
}

// A neighbour is a point's number and its distance.
type neighbour struct {
	id       int
	distance float64
}

// nearest fills found with the points nearest to p, nearest first, or with as many as there are.
func (x *index) nearest(p Point, found []neighbour) []neighbour {
	found = found[:min(len(found), len(x.entries))]
	last := len(found) - 1
	for reach := 1.4 / x.scale; ; reach *= 2 {
		for i := range found {
			found[i] = neighbour{-1, reach * reach}
		}
		b := x.around(p, reach)
		for y := b.top; y <= b.bottom; y++ {
			for _, e := range x.row(b, y) {
				square, i := e.Minus(p).square(), last
				if square >= found[last].distance {
					continue
				}
				for ; i > 0 && square < found[i-1].distance; i-- {
					found[i] = found[i-1]
				}
				found[i] = neighbour{e.id, square}
			}
		}
		if found[last].id >= 0 {
			break
		}
	}
	for i := range found {
		found[i].distance = math.Sqrt(found[i].distance)
	}
	return found
}
