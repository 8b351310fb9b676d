package nn

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

// A recurrent layer is a MinGRU (Feng et al., "Were RNNs All We Needed?", 2024). A gate and a candidate depend on the
// input alone, so that one product serves all the steps of a sequence:
//
//	memory += sigmoid(gate) * (candidate - memory)
//
// Its output is its input followed by the new memory, so that the present does not have to squeeze through the gates.
type recurrent struct {
	dense      // gives the gates and then the candidates
	in, memory int
}

func (l *layout) recurrent(in, memory int) recurrent {
	matrix := l.tensor(block{
		name: "memory.weight", kind: matrixBlock, rows: in, cols: 2 * memory, deviation: he(in),
	}, in, 2*memory)
	bias := l.tensor(block{name: "memory.bias", kind: biasBlock, rows: 1, cols: 2 * memory, adjust: func(row []float32) {
		// With no bias a cue would fade by half in each step, and nothing of it would be left to learn from.
		// These make the units keep one for 2 to about 100 steps.
		for i := range memory {
			row[i] = float32(-math.Log(100) * float64(i) / float64(memory))
		}
	}}, 2*memory)
	return recurrent{dense{matrices: []block{matrix}, bias: bias}, in, memory}
}

func (l recurrent) width() int { return l.in + l.memory }

// after returns the part of a row of the output, or of its gradient, that is the memory.
func (l recurrent) after(y []float32, i int) []float32 { return y[i*l.width()+l.in:][:l.memory] }

// before returns the memory that sample i starts from.
func (l recurrent) before(p *pass, w *work, i int) []float32 {
	if p.memory[i] != nil {
		return p.memory[i]
	}
	return l.after(w.y, i-1)
}

func (l recurrent) forward(p *pass, w *work) {
	sums := grow(&w.sums, p.rows*2*l.memory)
	l.multiply(p, sums, w.xs, false)
	for i := range p.rows {
		copy(w.y[i*l.width():][:l.in], w.xs[0][i*l.in:])
		kernel.Remember(l.after(w.y, i), l.before(p, w, i), sums[i*2*l.memory:])
		if p.grad == nil {
			copy(p.memory[i], l.after(w.y, i))
		}
	}
}

func (l recurrent) backward(p *pass, w *work) {
	size := p.rows * 2 * l.memory
	dz := grow(&w.dz, size+l.memory)
	carried := dz[size:] // the gradient of the memory that the later steps started from
	for i := p.rows - 1; i >= 0; i-- {
		if i == p.rows-1 || p.memory[i+1] != nil {
			clear(carried)
		}
		kernel.RememberBack(dz[i*2*l.memory:], carried, l.after(w.dy, i), l.before(p, w, i), w.sums[i*2*l.memory:])
	}
	l.backwardFrom(p, w, dz)
	for i := 0; w.dxs[0] != nil && i < p.rows; i++ {
		kernel.AddScaled(w.dxs[0][i*l.in:][:l.in], w.dy[i*l.width():][:l.in], 1)
	}
}
