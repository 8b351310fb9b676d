package nn

// A border layer surrounds a grid with zeros.
type border struct {
	weightless
	in    volume
	cells int // on each side
}

func (l border) out() volume {
	return volume{l.in.height + 2*l.cells, l.in.width + 2*l.cells, l.in.depth}
}
func (l border) width() int { return l.out().size() }

// rows returns one row of cells of a sample in the input, and its place in the output.
func (l border) rows(x, y []float32, i int) (inner, outer []float32) {
	run, out := l.in.width*l.in.depth, l.out()
	row := i/l.in.height*out.height + i%l.in.height + l.cells
	return x[i*run:][:run], y[(row*out.width+l.cells)*out.depth:][:run]
}

func (l border) forward(p *pass, w *work) {
	for i := range p.rows * l.in.height {
		inner, outer := l.rows(w.xs[0], w.y, i)
		copy(outer, inner)
	}
}

func (l border) backward(p *pass, w *work) {
	for i := range p.rows * l.in.height {
		inner, outer := l.rows(w.dxs[0], w.dy, i)
		copy(inner, outer)
	}
}
