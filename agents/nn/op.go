package nn

import (
	"errors"
	"fmt"
	"hash"
	"hash/fnv"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// An op is a Gorgonia operation that writes into a buffer of its own, where the stock ones allocate on every run.
type op struct {
	name   string // Gorgonia merges nodes that hash alike, so no two ops in a graph may share one
	inputs gorgonia.Nodes
	result gorgonia.Value
	run    func(inputs [][]float32)

	// derive builds the nodes of the inputs' gradients. It is nil in the ops that compute those.
	derive func(output, grad *gorgonia.Node) gorgonia.Nodes

	data [][]float32
}

var _ gorgonia.SDOp = (*op)(nil)

func matrix(data []float32, cols int) *tensor.Dense {
	return tensor.New(tensor.WithShape(len(data)/cols, cols), tensor.WithBacking(data))
}

// view returns a node for a buffer that the ops of other nodes fill.
func view(name string, buffer gorgonia.Value, after ...*gorgonia.Node) *gorgonia.Node {
	return (&op{name: name, result: buffer, run: func([][]float32) {}}).apply(after...)
}

// apply adds the op to the graph of its inputs.
func (o *op) apply(inputs ...*gorgonia.Node) *gorgonia.Node {
	o.inputs, o.data = inputs, make([][]float32, len(inputs))
	return gorgonia.Must(gorgonia.ApplyOp(o, inputs...))
}

func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	for i, input := range inputs {
		switch value := input.(type) {
		case *tensor.Dense:
			o.data[i] = value.Float32s()
		case *gorgonia.F32:
			o.data[i] = append(o.data[i][:0], float32(*value))
		default:
			return nil, fmt.Errorf("%s: input %d is a %T", o.name, i, input)
		}
	}
	o.run(o.data)
	return o.result, nil
}

func (o *op) SymDiff(_ gorgonia.Nodes, output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
	if o.derive == nil {
		return nil, errors.New(o.name + " has no derivative")
	}
	return o.derive(output, grad), nil
}

func (o *op) DiffWRT(inputs int) []bool {
	all := make([]bool, inputs)
	for i := range all {
		all[i] = o.derive != nil
	}
	return all
}

func (o *op) Type() hm.Type {
	var types []hm.Type
	for _, input := range o.inputs {
		types = append(types, input.Type())
	}
	return hm.NewFnType(append(types, gorgonia.TypeOf(o.result))...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) {
	return o.result.Shape().Clone(), nil
}

func (o *op) Arity() int            { return len(o.inputs) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) String() string        { return o.name }
func (o *op) WriteHash(h hash.Hash) { _, _ = h.Write([]byte(o.name)) }

func (o *op) Hashcode() uint32 {
	h := fnv.New32a()
	o.WriteHash(h)
	return h.Sum32()
}
