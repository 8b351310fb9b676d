// Package nn is the one kind of network that every game uses: a first layer that sums a row for each active feature,
// dense layers with ReLUs, and a head that gives a logit for each action and a value.
//
// An [Evaluator] runs a [Network], a [Graph] differentiates it with Gorgonia, and [Adam] updates it.
package nn

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// Shape gives a network's sizes.
type Shape struct {
	Features int   `json:"features"`
	Hidden   []int `json:"hidden"` // the widths of the layers before the head
	Actions  int   `json:"actions"`
}

const (
	maxLayers  = 8
	maxWidth   = 4096
	maxWeights = 20_000_000
)

// Check returns an error if no network can have the shape.
func (s Shape) Check() error {
	if s.Features < 1 || s.Features > 1<<16 || s.Actions < 1 || s.Actions > 1<<16 {
		return fmt.Errorf("a network needs 1 to 65536 features and actions, not %d and %d", s.Features, s.Actions)
	}
	if len(s.Hidden) < 1 || len(s.Hidden) > maxLayers {
		return fmt.Errorf("a network needs 1 to %d hidden layers, not %d", maxLayers, len(s.Hidden))
	}
	for _, width := range s.Hidden {
		if width < 1 || width > maxWidth || width%kernel.Align != 0 {
			return fmt.Errorf("a hidden layer's width must be a multiple of %d up to %d, not %d", kernel.Align, maxWidth, width)
		}
	}
	if _, size := s.layout(); size > maxWeights {
		return fmt.Errorf("the network would have %d weights: the limit is %d", size, maxWeights)
	}
	return nil
}

// A layer is where one layer lies in a flat slice of weights, or of their gradients: in rows of stride numbers,
// then one row of biases. Columns past out are padding for the kernels, and affect nothing.
type layer struct {
	in, out, stride int
	start           int
	relu            bool
}

func (l layer) all(flat []float32) []float32    { return flat[l.start:][:(l.in+1)*l.stride] }
func (l layer) matrix(flat []float32) []float32 { return l.all(flat)[:l.in*l.stride] }
func (l layer) bias(flat []float32) []float32   { return l.all(flat)[l.in*l.stride:] }

func (s Shape) layout() (layers []layer, size int) {
	in := s.Features
	for i, out := range append(slices.Clone(s.Hidden), s.Actions+1) {
		stride := (out + kernel.Align - 1) / kernel.Align * kernel.Align
		layers = append(layers, layer{in: in, out: out, stride: stride, start: size, relu: i < len(s.Hidden)})
		size += (in + 1) * stride
		in = out
	}
	return layers, size
}

// A Network is a set of weights. Any number of goroutines may run it while none changes it.
type Network struct {
	shape   Shape
	layers  []layer
	weights []float32
}

// New returns a network with random weights, fixed by the seed, whose policy is close to uniform.
func New(shape Shape, seed uint64) (*Network, error) {
	n, err := zeroNetwork(shape)
	if err != nil {
		return nil, err
	}
	random := hashrand.New(seed)
	for i, l := range n.layers {
		scale := math.Sqrt(2 / float64(l.in))
		switch {
		case i == 0:
			scale = 0.05 // what counts is how many features are active, not how many there are
		case !l.relu:
			scale = 0.01
		}
		for row := range l.in {
			for col := range l.out {
				l.matrix(n.weights)[row*l.stride+col] = float32(scale * random.NormFloat64())
			}
		}
	}
	return n, nil
}

func zeroNetwork(shape Shape) (*Network, error) {
	if err := shape.Check(); err != nil {
		return nil, err
	}
	layers, size := shape.layout()
	shape.Hidden = slices.Clone(shape.Hidden)
	return &Network{shape, layers, aligned(size)}, nil
}

// Shape returns the network's sizes.
func (n *Network) Shape() Shape { return n.shape }

// Kernels names the instructions that networks run on in this process.
func Kernels() string { return kernel.InUse().String() }

// aligned returns n zeros that start on a cache line, so that no vector load straddles two.
func aligned(n int) []float32 {
	const line = 64
	buffer := make([]float32, n+line/4)
	skip := -uintptr(unsafe.Pointer(&buffer[0])) % line / 4
	return buffer[skip:][:n:n]
}
