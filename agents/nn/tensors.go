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

// A part is the columns from..to of some rows of a layer.
type part struct {
	name     string
	shape    []int
	layer    layer
	row      int
	from, to int
}

// parts names the weights. A matrix has a row for each input.
func (n *Network) parts() []part {
	var parts []part
	add := func(name string, l layer, from, to int) {
		parts = append(parts,
			part{name + ".weight", []int{l.in, to - from}, l, 0, from, to},
			part{name + ".bias", []int{to - from}, l, l.in, from, to})
	}
	for i, l := range n.layers {
		if l.relu {
			add(fmt.Sprintf("hidden.%d", i), l, 0, l.out)
		} else {
			add("policy", l, 0, n.shape.Actions)
			add("value", l, n.shape.Actions, l.out)
		}
	}
	return parts
}

// rows returns the part's rows within flat.
func (p part) rows(flat []float32) [][]float32 {
	rows := make([][]float32, 1)
	if len(p.shape) == 2 {
		rows = make([][]float32, p.shape[0])
	}
	for i := range rows {
		rows[i] = p.layer.all(flat)[(p.row+i)*p.layer.stride:][p.from:p.to]
	}
	return rows
}

func (n *Network) export(prefix string, flat []float32) []Tensor {
	var tensors []Tensor
	for _, p := range n.parts() {
		tensors = append(tensors, Tensor{prefix + p.name, p.shape, slices.Concat(p.rows(flat)...)})
	}
	return tensors
}

func (n *Network) load(prefix string, flat []float32, tensors []Tensor) error {
	for _, p := range n.parts() {
		i := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == prefix+p.name })
		if i < 0 {
			return fmt.Errorf("tensor %s is missing", prefix+p.name)
		}
		t, rows, width := tensors[i], p.rows(flat), p.to-p.from
		if !slices.Equal(t.Shape, p.shape) || len(t.Data) != len(rows)*width {
			return fmt.Errorf("tensor %s has the shape %v: want %v", t.Name, t.Shape, p.shape)
		}
		if slices.ContainsFunc(t.Data, func(x float32) bool { return !finite(float64(x)) }) {
			return fmt.Errorf("tensor %s holds a number that is not finite", t.Name)
		}
		for r, row := range rows {
			copy(row, t.Data[r*width:])
		}
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Tensors returns a copy of the weights, in the order in which they are applied.
func (n *Network) Tensors() []Tensor { return n.export("", n.weights) }

// FromTensors builds a network from what [Network.Tensors] returned. It ignores other tensors.
func FromTensors(shape Shape, tensors []Tensor) (*Network, error) {
	n, err := zeroNetwork(shape)
	if err != nil {
		return nil, err
	}
	if err := n.load("", n.weights, tensors); err != nil {
		return nil, err
	}
	return n, nil
}
