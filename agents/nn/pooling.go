package nn

import (
	"sync"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

// A pooling layer keeps the largest number of each channel in each square of cells.
type pooling struct {
	weightless
	in, out volume
	squares func() kernel.Squares
}

func newPooling(in volume, side int) pooling {
	out := in.pooled(side)
	return pooling{in: in, out: out, squares: sync.OnceValue(func() kernel.Squares {
		s := kernel.Squares{Size: side * side, Depth: in.depth}
		for square := range out.cells() {
			for i := range s.Size { // a square that juts out repeats the cells at the edge
				row, col := min(square/out.width*side+i/side, in.height-1), min(square%out.width*side+i%side, in.width-1)
				s.Cells = append(s.Cells, int32((row*in.width+col)*in.depth))
			}
		}
		return s
	})}
}

func (l pooling) width() int { return l.out.size() }

func (l pooling) forward(p *pass, w *work) {
	for i := range p.rows {
		l.squares().Max(w.y[i*l.width():], w.xs[0][i*l.in.size():])
	}
}

func (l pooling) backward(p *pass, w *work) {
	for i := range p.rows {
		dx := w.dxs[0][i*l.in.size():][:l.in.size()]
		clear(dx)
		l.squares().MaxBack(dx, w.dy[i*l.width():], w.y[i*l.width():], w.xs[0][i*l.in.size():])
	}
}
