package nn

import (
	"fmt"
	"math"
)

// A block is where one array lies in a flat slice of weights, or of their gradients: in rows of stride numbers.
// Columns past cols are padding for the kernels, and affect nothing.
type block struct {
	name                      string
	kind                      blockKind
	start, rows, cols, stride int

	deviation float64         // of the first weights, which are normal
	adjust    func([]float32) // if not nil, then changes each row of those
}

type blockKind int

const (
	tableBlock  blockKind = iota // a row for each feature, of which a sample uses few
	matrixBlock                  // a row for each input
	biasBlock                    // one row
	stockBlock                   // weights of Gorgonia's own ops, whose rows have no padding
)

func (b block) end() int                            { return b.start + b.rows*b.stride }
func (b block) in(flat []float32) []float32         { return flat[b.start:b.end()] }
func (b block) row(flat []float32, i int) []float32 { return flat[b.start+i*b.stride:][:b.cols] }

// A layout is what follows from a shape: the layers, and where their weights lie.
type layout struct {
	blocks []block // in the order of their starts, which are multiples of kernel.Align
	parts  []part
	size   int
	steps  []step // the last is the head. A registered network's have no inputs: only its graph says how they connect.
	chunk  int    // how many samples to run at a time: few enough for their activations to stay in cache
}

// A step is a layer, and the numbers of the steps whose outputs it takes.
type step struct {
	layer  layer
	inputs []int
}

const maxChunk, chunkActivations = 256, 1 << 17

func (s Shape) layout() (*layout, error) {
	if err := s.checkSizes(); err != nil {
		return nil, err
	}
	l := new(layout)
	lay := l.builtIn
	if s.Name != "" {
		lay = l.registered
	}
	if err := lay(s); err != nil {
		return nil, err
	}
	if l.chunk = maxChunk; s.Name != "" {
		l.chunk /= 2 // Gorgonia's own ops work on a whole chunk, however little of it is wanted
	}
	for i := 0; s.Grid.Height > 0 && i < len(l.steps); i++ {
		l.chunk = min(l.chunk, max(16, chunkActivations/l.steps[i].layer.width()))
	}
	return l, l.checkSize()
}

func (l *layout) checkSize() error {
	if l.size > maxWeights {
		return fmt.Errorf("the network would have %d weights: the limit is %d", l.size, maxWeights)
	}
	return nil
}

// builtIn lays out the built-in network. Every encoder feeds the first hidden layer. The recurrent layer comes before
// the last hidden one, so that this can combine what is remembered with what is seen, or else after the only one.
func (l *layout) builtIn(s Shape) error {
	var inputs []int
	var names []string
	if s.Values > 0 {
		inputs, names = append(inputs, l.then(valuesInput{size: s.Values})), append(names, "values")
	}
	table := tableShape{features: s.Features}
	if len(s.Grid.Convolutions) > 0 || s.Grid.Channels > 0 {
		inputs, names = append(inputs, l.gridEncoder(s.Grid)), append(names, "grid")
	} else {
		table.cells, table.codes = s.Grid.Height*s.Grid.Width, s.Grid.Codes
	}
	if table.rows() > maxInputs {
		return fmt.Errorf("the features and the grid's cells times its codes come to %d: the limit without a convolution is %d",
			table.rows(), maxInputs)
	}

	var x int
	if table.rows() > 0 {
		x = l.then(l.sparse("hidden.0", s, table, s.Hidden[0], names, l.widths(inputs)), inputs...)
	} else {
		x = l.then(l.mixed("hidden.0", s.Hidden[0], names, l.widths(inputs)), inputs...)
	}
	for i, in := range s.Hidden {
		if s.Memory > 0 && i == max(0, len(s.Hidden)-2) {
			x, in = l.then(l.recurrent(in, s.Memory), x), in+s.Memory
		}
		if i+1 < len(s.Hidden) {
			x = l.then(l.dense(fmt.Sprint("hidden.", i+1), in, s.Hidden[i+1], true), x)
		} else {
			l.then(l.head(in, s.Actions), x)
		}
	}
	return nil
}

// gridEncoder adds the layers that turn a grid into a row of numbers, and returns the last.
func (l *layout) gridEncoder(grid GridShape) (x int) {
	in := volume{grid.Height, grid.Width, grid.Channels}
	if grid.Channels > 0 {
		x = l.then(channelsInput{volume: in})
	}
	for i, c := range grid.Convolutions {
		if name := fmt.Sprint("conv.", i); in.depth == 0 {
			x = l.then(l.codeConvolution(name, grid, c))
		} else {
			x = l.then(l.convolution(name, in, c), x)
		}
		if in = c.output(in); c.Pool > 1 {
			x, in = l.then(newPooling(in, c.Pool), x), in.pooled(c.Pool)
		}
	}
	return x
}

// then adds a step and returns its number.
func (l *layout) then(next layer, inputs ...int) int {
	l.steps = append(l.steps, step{next, inputs})
	return len(l.steps) - 1
}

func (l *layout) widths(steps []int) (widths []int) {
	for _, i := range steps {
		widths = append(widths, l.steps[i].layer.width())
	}
	return widths
}

// reserve makes room for a block, which files do not hold until a part names it.
func (l *layout) reserve(b block) block {
	if b.start, b.stride = l.size, padded(b.cols); b.kind == stockBlock {
		b.stride = b.cols
	}
	l.blocks, l.size = append(l.blocks, b), padded(b.end())
	return b
}

// tensor makes room for a block that files hold whole, under its name and in the given shape.
func (l *layout) tensor(b block, shape ...int) block {
	b = l.reserve(b)
	l.parts = append(l.parts, part{b.name, shape, b})
	return b
}

func (l *layout) matrix(layer string, rows, cols int, deviation float64) block {
	return l.tensor(block{name: layer + ".weight", kind: matrixBlock, rows: rows, cols: cols, deviation: deviation}, rows, cols)
}

func (l *layout) bias(layer string, cols int) block {
	return l.tensor(block{name: layer + ".bias", kind: biasBlock, rows: 1, cols: cols}, cols)
}

// he is the deviation of the weights that keep the size of a signal through a sum of this many inputs and a ReLU.
func he(inputs int) float64 { return math.Sqrt(2 / float64(inputs)) }
