package nn

import "github.com/dashgym/dashgym/agents/nn/internal/kernel"

// A dense layer adds a bias to the product of each input with a matrix of its own.
type dense struct {
	matrices []block
	bias     block
	relu     bool
}

func (l *layout) dense(name string, in, out int, relu bool) dense {
	return dense{[]block{l.matrix(name, in, out, he(in))}, l.bias(name, out), relu}
}

// mixed is a dense layer over several named inputs, each of which starts with an equal say however wide it is.
func (l *layout) mixed(name string, out int, inputs []string, widths []int) dense {
	d := dense{relu: true}
	for i, in := range widths {
		d.matrices = append(d.matrices, l.matrix(inputs[i], in, out, he(in*len(widths))))
	}
	d.bias = l.bias(name, out)
	return d
}

// head gives the logits and then the value, which files hold apart.
func (l *layout) head(in, actions int) dense {
	matrix := l.reserve(block{name: "head.weight", kind: matrixBlock, rows: in, cols: actions + 1, deviation: 0.01})
	bias := l.reserve(block{name: "head.bias", kind: biasBlock, rows: 1, cols: actions + 1})
	l.parts = append(l.parts,
		part{"policy.weight", []int{in, actions}, matrix.columns(0, actions)},
		part{"policy.bias", []int{actions}, bias.columns(0, actions)},
		part{"value.weight", []int{in, 1}, matrix.columns(actions, 1)},
		part{"value.bias", []int{1}, bias.columns(actions, 1)})
	return dense{matrices: []block{matrix}, bias: bias}
}

func (l dense) width() int           { return l.bias.stride }
func (l dense) span() (from, to int) { return l.matrices[0].start, l.bias.end() }

func (l dense) forward(p *pass, w *work) { l.multiply(p, w.y, w.xs, l.relu) }

func (l dense) multiply(p *pass, y []float32, xs [][]float32, relu bool) {
	weights := p.network.weights
	product := kernel.Product{M: p.rows, N: l.width(), ACol: 1, Init: l.bias.in(weights), Floor: noFloor, C: y, Wanted: l.bias.cols}
	for i, m := range l.matrices {
		product.K, product.A, product.ARow, product.B = m.rows, xs[i], m.rows, m.in(weights)
		if relu && i == len(l.matrices)-1 {
			product.Floor = 0
		}
		p.skipper.Multiply(&product)
		product.Init, product.InitRow = y, l.width()
	}
}

func (l dense) backward(p *pass, w *work) {
	dz := w.dy
	if l.relu {
		dz = w.beforeReLU(p.rows * l.width())
	}
	l.backwardFrom(p, w, dz)
}

// backwardFrom is backward, given the gradient of the layer's sums.
func (l dense) backwardFrom(p *pass, w *work, dz []float32) {
	addBiasGradient(p, l.bias, dz, p.rows)
	for i, m := range l.matrices {
		addMatrixGradient(p, w, m, w.xs[i], dz)
		if w.dxs[i] != nil {
			l.inputGradient(p, w, i, dz)
		}
	}
}

// addMatrixGradient adds the transpose of x times dz to the matrix's gradient.
func addMatrixGradient(p *pass, w *work, m block, x, dz []float32) {
	sum := m.in(p.grad)
	if m.cols > kernel.Align/2 || m.rows%kernel.Align != 0 {
		p.skipper.Multiply(&kernel.Product{
			M: m.rows, K: p.rows, N: m.stride, A: x, ARow: 1, ACol: m.rows, B: dz,
			Init: sum, InitRow: m.stride, Floor: noFloor, C: sum,
		})
		return
	}
	// A head with few actions is mostly padding, which the transposed product leaves out.
	cols := (m.cols + 3) &^ 3
	transposed := grow(&w.scratch, cols*m.rows)
	kernel.Transpose(transposed, m.rows, sum, m.stride, m.rows, cols)
	kernel.Multiply(&kernel.Product{
		M: cols, K: p.rows, N: m.rows, A: dz, ARow: 1, ACol: m.stride, B: x,
		Init: transposed, InitRow: m.rows, Floor: noFloor, C: transposed,
	})
	kernel.Transpose(sum, m.stride, transposed, m.rows, cols, m.rows)
}

func (l dense) inputGradient(p *pass, w *work, input int, dz []float32) {
	m, dx := l.matrices[input], w.dxs[input]
	wide := padded(m.rows)
	transposed := grow(&w.transposed[input], (m.cols+1)*wide) // the last row stays zeros
	if p.first == 0 {                                         // the weights change only between batches
		kernel.Transpose(transposed, wide, m.in(p.network.weights), m.stride, m.rows, m.cols)
	}
	if wide != m.rows {
		dx = grow(&w.scratch, p.rows*wide)
	}
	p.skipper.Multiply(&kernel.Product{
		M: p.rows, K: m.cols, N: wide, A: dz, ARow: m.stride, ACol: 1, B: transposed,
		Init: transposed[m.cols*wide:], Floor: noFloor, C: dx,
	})
	for i := 0; wide != m.rows && i < p.rows; i++ {
		copy(w.dxs[input][i*m.rows:][:m.rows], dx[i*wide:])
	}
}
