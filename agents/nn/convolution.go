package nn

import (
	"sync"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

// A convolution is a product whose left matrix has a row for each patch of the input. The patches are never copied out:
// the kernel finds their numbers by offsets.
type convolution struct {
	Convolution
	in, out      volume
	matrix, bias block
	group        int // how many samples one product takes
	// offsets are worked out at the first use, since a layout is also made just to be checked.
	offsets func() *patchOffsets
}

type patchOffsets struct {
	corners []int32 // of the patches in a group of inputs
	patch   []int32 // of a patch's numbers, from its corner
	rows    []int32 // of the rows of a matrix with a column for each filter
	filters []int32 // 0, 1, 2 and so on
}

func newConvolution(in volume, c Convolution) *convolution {
	l := &convolution{Convolution: c, in: in, out: c.output(in)}
	l.group = max(1, min(192/l.out.cells(), 1<<13/in.size()))
	l.offsets = sync.OnceValue(func() *patchOffsets {
		patch := kernel.Offsets(c.Height, in.width*in.depth, c.Width*in.depth, 1)
		return &patchOffsets{
			corners: kernel.Offsets(l.group, in.size(), l.out.height, c.Stride*in.width*in.depth, l.out.width, c.Stride*in.depth),
			patch:   patch,
			rows:    kernel.Offsets(max(l.group*l.out.cells(), len(patch)), c.Filters),
			filters: kernel.Offsets(c.Filters, 1),
		}
	})
	return l
}

// place makes room for the weights, given how many numbers stand for a cell and how many of those are not 0.
func (l *convolution) place(in *layout, name string, depth, active int) {
	taps := l.Height * l.Width
	l.matrix = in.tensor(block{
		name: name + ".weight", kind: matrixBlock, rows: taps * depth, cols: l.Filters, deviation: he(taps * active),
	}, l.Height, l.Width, depth, l.Filters)
	l.bias = in.bias(name, l.Filters)
}

func (l *layout) convolution(name string, in volume, c Convolution) *convolution {
	layer := newConvolution(in, c)
	layer.place(l, name, in.depth, in.depth)
	return layer
}

func (l *convolution) width() int           { return l.out.size() }
func (l *convolution) span() (from, to int) { return l.matrix.start, l.bias.end() }

// patches is how many there are in the group that starts with sample i.
func (l *convolution) patches(p *pass, i int) int { return min(l.group, p.rows-i) * l.out.cells() }

func (l *convolution) forward(p *pass, w *work) {
	at, weights := l.offsets(), p.network.weights
	for i := 0; i < p.rows; i += l.group {
		kernel.Gather(&kernel.Gathered{
			A: w.xs[0][i*l.in.size():], Rows: at.corners[:l.patches(p, i)], Cols: at.patch,
			B: l.matrix.in(weights), N: l.Filters, C: w.y[i*l.width():], To: at.rows, Bias: l.bias.in(weights),
		})
	}
}

// groupGradient adds to the bias's gradient for the group that starts with sample i, and returns that of its sums.
func (l *convolution) groupGradient(p *pass, w *work, i int) []float32 {
	dz := grow(&w.dz, l.patches(p, i)*l.Filters)
	kernel.Gate(dz, w.dy[i*l.width():], w.y[i*l.width():])
	addBiasGradient(p, l.bias, dz, l.patches(p, i))
	return dz
}

func (l *convolution) backward(p *pass, w *work) {
	at := l.offsets()
	if w.dxs[0] != nil && p.first == 0 { // the weights change only between batches
		l.transpose(p, w)
	}
	run := l.Width * l.in.depth // the numbers of one row of a patch, which lie together
	for i := 0; i < p.rows; i += l.group {
		dz, corners := l.groupGradient(p, w, i), at.corners[:l.patches(p, i)]
		kernel.Gather(&kernel.Gathered{
			A: w.xs[0][i*l.in.size():], Rows: at.patch, Cols: corners, B: dz, N: l.Filters, C: l.matrix.in(p.grad), To: at.rows,
		})
		if w.dxs[0] == nil {
			continue
		}
		dx := w.dxs[0][i*l.in.size() : min(i+l.group, p.rows)*l.in.size()]
		clear(dx)
		for row := range l.Height {
			kernel.Gather(&kernel.Gathered{
				A: dz, Rows: at.rows[:len(corners)], Cols: at.filters, B: w.transposed[0][row*run*l.Filters:], N: run,
				C: dx[row*l.in.width*l.in.depth:], To: corners,
			})
		}
	}
}

// transpose makes a matrix, with a row for each filter, of each row of the kernel.
func (l *convolution) transpose(p *pass, w *work) {
	run := l.Width * l.in.depth
	transposed := grow(&w.transposed[0], l.matrix.rows*l.Filters)
	for at := 0; at < len(transposed); at += run * l.Filters {
		kernel.Transpose(transposed[at:], run, l.matrix.in(p.network.weights)[at:], l.Filters, run, l.Filters)
	}
}

// A codeConvolution reads a grid of codes as if it had a channel for each code, which is 1 where that code is.
// It sums one row of weights for each cell of a patch, and so multiplies nothing.
type codeConvolution struct {
	*convolution
	codes int
}

func (l *layout) codeConvolution(name string, grid GridShape, c Convolution) codeConvolution {
	layer := newConvolution(volume{grid.Height, grid.Width, 1}, c)
	layer.group = 1
	layer.place(l, name, grid.Codes, 1)
	return codeConvolution{layer, grid.Codes}
}

func (l codeConvolution) lookup(p *pass, i int, flat []float32) kernel.Lookup {
	at := l.offsets()
	return kernel.Lookup{
		Cells: p.observations[i].Cells, Corners: at.corners, Patch: at.patch, Codes: l.codes,
		Table: l.matrix.in(flat), N: l.Filters,
	}
}

func (l codeConvolution) forward(p *pass, w *work) {
	for i := range p.rows {
		lookup := l.lookup(p, i, p.network.weights)
		lookup.Sum(w.y[i*l.width():], l.bias.in(p.network.weights))
	}
}

func (l codeConvolution) backward(p *pass, w *work) {
	for i := range p.rows {
		lookup := l.lookup(p, i, p.grad)
		lookup.Spread(l.groupGradient(p, w, i))
	}
}
