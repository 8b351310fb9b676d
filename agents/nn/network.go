// Package nn is the network that every game uses. Encoders read an observation's features, real values and grid; dense
// layers with ReLUs follow, with a recurrent layer among them if the network has memory; and a head gives a logit for
// each action and a value. [Register] adds a network of your own design.
//
// An [Evaluator] runs a [Network], a [Graph] differentiates it with Gorgonia, and [Adam] updates it.
package nn

import (
	"slices"
	"unsafe"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// A Network is a set of weights. Any number of goroutines may run it while none changes it.
type Network struct {
	shape Shape
	layout
	weights          []float32
	values, channels normaliser
	scale            valueScale
}

// New returns a network with random weights, fixed by the seed, whose policy is close to uniform.
func New(shape Shape, seed uint64) (*Network, error) {
	n, err := zeroNetwork(shape)
	if err != nil {
		return nil, err
	}
	random := hashrand.New(seed)
	for _, b := range n.blocks {
		for row := range b.rows {
			weights := b.row(n.weights, row)
			for col := 0; b.deviation != 0 && col < b.cols; col++ {
				weights[col] = float32(b.deviation * random.NormFloat64())
			}
			if b.adjust != nil {
				b.adjust(weights)
			}
		}
	}
	if err := n.trial(); err != nil {
		return nil, err
	}
	return n, nil
}

func zeroNetwork(shape Shape) (*Network, error) {
	l, err := shape.layout()
	if err != nil {
		return nil, err
	}
	shape.Hidden, shape.Grid.Convolutions = slices.Clone(shape.Hidden), slices.Clone(shape.Grid.Convolutions)
	return &Network{
		shape: shape, layout: *l, weights: aligned(l.size), scale: unscaled,
		values: newNormaliser(shape.Values), channels: newNormaliser(shape.Grid.Channels),
	}, nil
}

// Clone returns a copy that later changes to the network leave alone.
func (n *Network) Clone() *Network {
	clone := *n
	clone.weights = aligned(len(n.weights))
	copy(clone.weights, n.weights)
	clone.values, clone.channels = n.values.clone(), n.channels.clone()
	return &clone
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

// grow returns the first n numbers of a buffer, which it replaces with zeros if it is too short.
func grow(buffer *[]float32, n int) []float32 {
	if len(*buffer) < n {
		*buffer = aligned(n)
	}
	return (*buffer)[:n]
}

// padded rounds a width up to one that the kernels take.
func padded(width int) int { return (width + kernel.Align - 1) / kernel.Align * kernel.Align }
