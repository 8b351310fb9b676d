package nn

import (
	"fmt"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// A tape runs a graph's ops in order. Gorgonia's own machines would start a goroutine and allocate on every run, which
// costs a small network as much as its products.
type tape []*instruction

type instruction struct {
	op     gorgonia.Op // nil for a node that only holds a value
	fill   func()      // for a view of the observations
	inputs []*instruction
	values []gorgonia.Value // of the inputs
	result gorgonia.Value
}

// record returns the tape that works out the wanted nodes, and nothing that they do not need.
func (b *builder) record(wanted gorgonia.Nodes) (t tape) {
	recorded := map[*gorgonia.Node]*instruction{}
	var visit func(*gorgonia.Node) *instruction
	visit = func(node *gorgonia.Node) *instruction {
		if known := recorded[node]; known != nil {
			return known
		}
		in := &instruction{fill: b.inputs[node], result: node.Value()}
		if node.Op() != nil && node.Op().Arity() != 0 {
			in.op = node.Op()
			for children := b.graph.From(node.ID()); children.Next(); {
				in.inputs = append(in.inputs, visit(children.Node().(*gorgonia.Node)))
			}
			in.values = make([]gorgonia.Value, len(in.inputs))
		}
		recorded[node], t = in, append(t, in)
		return in
	}
	for _, node := range wanted {
		visit(node)
	}
	return t
}

func (t tape) run() (err error) {
	for _, in := range t {
		if in.fill != nil {
			in.fill()
		}
		if in.op == nil {
			continue
		}
		for i, input := range in.inputs {
			in.values[i] = input.result
		}
		if in.result, err = in.op.Do(in.values...); err != nil {
			return fmt.Errorf("%v: %w", in.op, err)
		}
		if dense, ok := in.result.(*tensor.Dense); ok && dense.IsMaterializable() { // a slice or a transposition
			in.result = dense.Materialize()
		}
	}
	return nil
}
