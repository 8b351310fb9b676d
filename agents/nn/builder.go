package nn

import (
	"errors"
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// A Builder gives a [Design] the inputs, the fast layers, and weights for Gorgonia's own ops. The nodes that its layers
// take and return are float32 matrices with a row for each sample. A name has to be unique, and starts the names of that
// layer's tensors. Like [gorgonia.Must], its methods panic on a mistake; the panic becomes an error of the network.
type Builder struct {
	graph  *gorgonia.ExprGraph
	pass   *pass
	rows   int
	layout *layout // of the layers so far

	learnables []learnable
	fills      map[*gorgonia.Node]func() // what sets each node that holds a view of the observations
	codes      *gorgonia.Node            // the grid, if it has codes
}

// An Image is a grid. A row of its node holds one sample's cells row by row, and within a cell channel by channel.
type Image struct {
	Node                    *gorgonia.Node
	Height, Width, Channels int
}

func (i Image) volume() volume { return volume{i.Height, i.Width, i.Channels} }

func (v volume) image(node *gorgonia.Node) Image { return Image{node, v.height, v.width, v.depth} }

// Shape gives the sizes of the inputs, and those that the user asked for.
func (b *Builder) Shape() Shape { return b.pass.network.shape }

// Rows is the number of samples in the graph.
func (b *Builder) Rows() int { return b.rows }

// Features returns the ReLU of a bias plus a learned row for each active feature. The width is a multiple of 16.
func (b *Builder) Features(name string, width int) *gorgonia.Node {
	b.need(env.Features)
	must(checkWidth("the width of "+name, width))
	return b.apply(b.layout.sparse(name, b.Shape(), tableShape{features: b.Shape().Features}, width, nil, nil))
}

// Values returns the real values, normalised.
func (b *Builder) Values() *gorgonia.Node {
	b.need(env.Values)
	return b.apply(valuesInput{size: b.Shape().Values})
}

// Grid returns the grid's channels, normalised, or else a channel for each code, which is 1 where that code is.
func (b *Builder) Grid() Image {
	b.need(env.Grid)
	grid := b.Shape().Grid
	v := volume{grid.Height, grid.Width, max(grid.Channels, grid.Codes)}
	if grid.Channels > 0 {
		return v.image(b.apply(channelsInput{volume: v}))
	}
	b.codes = b.apply(oneHotInput{volume: v})
	return v.image(b.codes)
}

// Dense is a product, a bias and a ReLU. The width is a multiple of 16.
func (b *Builder) Dense(name string, x *gorgonia.Node, width int) *gorgonia.Node {
	must(checkWidth("the width of "+name, width))
	return b.apply(b.layout.dense(name, b.columns(name, x), width, true), x)
}

// Linear is [Builder.Dense] without the ReLU.
func (b *Builder) Linear(name string, x *gorgonia.Node, width int) *gorgonia.Node {
	must(checkWidth("the width of "+name, width))
	return b.apply(b.layout.dense(name, b.columns(name, x), width, false), x)
}

// Convolve applies a convolution, its ReLU and its pooling. If there are weights before it, the image's channels must
// be a multiple of 16.
func (b *Builder) Convolve(name string, x Image, c Convolution) Image {
	in := b.checkImage(name, x)
	if err := c.check(in); err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	if in.depth%kernel.Align != 0 && b.learns(x.Node) {
		panic(fmt.Errorf("%s follows other weights, so it needs a multiple of %d channels, not %d", name, kernel.Align, in.depth))
	}
	var y *gorgonia.Node
	if grid := b.Shape().Grid; x.Node == b.codes && in == (volume{grid.Height, grid.Width, grid.Codes}) {
		y = b.apply(b.layout.codeConvolution(name, grid, c))
	} else {
		y = b.apply(b.layout.convolution(name, in, c), x.Node)
	}
	if c.Pool > 1 {
		y = b.apply(newPooling(c.output(in), c.Pool), y)
	}
	return c.output(in).pooled(c.Pool).image(y)
}

// Pad surrounds an image with so many cells of zeros on each side, which a convolution then takes off again.
func (b *Builder) Pad(x Image, cells int) Image {
	if cells < 0 || cells > maxSide {
		panic(fmt.Errorf("cannot pad an image by %d cells", cells))
	}
	l := border{in: b.checkImage("Pad", x), cells: cells}
	return l.out().image(b.apply(l, x.Node))
}

// Remember is the recurrent layer, of which a network has at most one. It returns x followed by [Shape.Memory] numbers
// of memory, and so just x if that is 0.
func (b *Builder) Remember(x *gorgonia.Node) *gorgonia.Node {
	if b.Shape().Memory == 0 {
		return x
	}
	return b.apply(b.layout.recurrent(b.columns("Remember", x), b.Shape().Memory), x)
}

// Weights returns an array of any shape for Gorgonia's own ops, which is trained and saved with the network. It starts
// as normal numbers with the given mean and deviation, fixed by the network's seed.
func (b *Builder) Weights(name string, mean, deviation float64, shape ...int) *gorgonia.Node {
	size := 1
	for _, n := range shape {
		size = min(size*min(max(n, 0), maxWeights+1), maxWeights+1)
	}
	if len(shape) == 0 || size < 1 || size > maxWeights {
		panic(fmt.Errorf("%s has the shape %v: want 1 to %d weights", name, shape, maxWeights))
	}
	cols := shape[len(shape)-1]
	weights := b.layout.tensor(block{
		name: name + ".weight", kind: stockBlock, rows: size / cols, cols: cols, deviation: deviation,
		adjust: func(row []float32) {
			for i := range row {
				row[i] += float32(mean)
			}
		},
	}, slices.Clone(shape)...)
	return b.learnable(name, weights.start, true, shape...)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (b *Builder) need(view env.Inputs) {
	if inputs := b.Shape().Inputs(); inputs&view == 0 {
		panic(fmt.Errorf("it needs the input %v, and is given %v", view, inputs))
	}
}

// columns returns the width of a node that the named layer is to take.
func (b *Builder) columns(name string, x *gorgonia.Node) int {
	if x == nil {
		panic(errors.New(name + " is given no node"))
	}
	if shape := x.Shape(); len(shape) != 2 || shape[0] != b.rows || x.Dtype() != tensor.Float32 {
		panic(fmt.Errorf("%s needs a float32 matrix with a row for each of %d samples, not %v %v", name, b.rows, x.Dtype(), shape))
	}
	return x.Shape()[1]
}

func (b *Builder) checkImage(name string, x Image) volume {
	v := x.volume()
	if columns := b.columns(name, x.Node); columns != v.size() || min(v.height, v.width, v.depth) < 1 {
		panic(fmt.Errorf("%s is given %d numbers as an image of %d by %d by %d", name, columns, v.height, v.width, v.depth))
	}
	return v
}
