package nn

import (
	"fmt"
	"math"
	"slices"
)

// A Tensor is a named array of weights as files hold it, without padding.
type Tensor struct {
	Name  string
	Shape []int
	Data  []float32
}

// A part is the weights of one tensor: a block, or a piece of one.
type part struct {
	name  string
	shape []int
	block
}

func (b block) columns(first, count int) block {
	b.start, b.cols = b.start+first, count
	return b
}

func (b block) someRows(first, count int) block {
	b.start, b.rows = b.start+first*b.stride, count
	return b
}

// rows returns the part's rows within flat.
func (p part) rows(flat []float32) [][]float32 {
	rows := make([][]float32, p.block.rows)
	for i := range rows {
		rows[i] = p.row(flat, i)
	}
	return rows
}

// export returns a copy of a slice that is laid out like the weights, under their names after a prefix.
func (n *Network) export(prefix string, flat []float32) []Tensor {
	return exportParts(n.parts, prefix, flat)
}

// load undoes export.
func (n *Network) load(prefix string, flat []float32, tensors []Tensor) error {
	return loadParts(n.parts, prefix, flat, tensors)
}

func exportParts(parts []part, prefix string, flat []float32) (tensors []Tensor) {
	for _, p := range parts {
		tensors = append(tensors, Tensor{prefix + p.name, slices.Clone(p.shape), slices.Concat(p.rows(flat)...)})
	}
	return tensors
}

func loadParts(parts []part, prefix string, flat []float32, tensors []Tensor) error {
	for _, p := range parts {
		data, err := find(tensors, prefix+p.name, p.shape)
		if err != nil {
			return err
		}
		for i, row := range p.rows(flat) {
			copy(row, data[i*p.cols:])
		}
	}
	return nil
}

// find returns the numbers of the named tensor, which must be finite and have the given shape.
func find(tensors []Tensor, name string, shape []int) ([]float32, error) {
	i := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("tensor %s is missing", name)
	}
	t := tensors[i]
	if !slices.Equal(t.Shape, shape) || len(t.Data) != product(shape) {
		return nil, fmt.Errorf("tensor %s has the shape %v: want %v", name, t.Shape, shape)
	}
	if slices.ContainsFunc(t.Data, func(x float32) bool { return !finite(float64(x)) }) {
		return nil, fmt.Errorf("tensor %s holds a number that is not finite", name)
	}
	return t.Data, nil
}

func product(sizes []int) int {
	all := 1
	for _, size := range sizes {
		all *= size
	}
	return all
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Tensors returns a copy of the weights, in the order in which they are applied, and then of the inputs' statistics.
// The value's scale is folded into its weights.
func (n *Network) Tensors() []Tensor {
	tensors := n.export("", n.weights)
	for i, p := range n.valueParts() {
		data := tensors[len(tensors)-2+i].Data
		for j := 0; n.scale != unscaled && j < len(data); j++ {
			data[j] = n.scale.convert(p.kind, data[j], unscaled)
		}
	}
	return slices.Concat(tensors, n.values.tensors("values"), n.channels.tensors("grid"))
}

// FromTensors builds a network from what [Network.Tensors] returned. It ignores other tensors.
func FromTensors(shape Shape, tensors []Tensor) (*Network, error) {
	n, err := zeroNetwork(shape)
	if err == nil {
		err = n.load("", n.weights, tensors)
	}
	if err == nil {
		err = n.values.load("values", tensors)
	}
	if err == nil {
		err = n.channels.load("grid", tensors)
	}
	if err == nil {
		err = n.trial()
	}
	if err != nil {
		return nil, err
	}
	return n, nil
}
