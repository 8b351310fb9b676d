package nn

import (
	"fmt"
	"slices"
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

// This file puts layers into a Gorgonia graph.

var gorgoniaTypes sync.Mutex // Gorgonia's type system is global

// building runs a function that builds a graph. Such functions panic on an error, as [gorgonia.Must] does.
func building(shape Shape, build func()) (err error) {
	gorgoniaTypes.Lock()
	defer gorgoniaTypes.Unlock()
	defer blame(shape, &err)
	build()
	return nil
}

// blame is deferred, and turns a panic into an error.
func blame(shape Shape, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("network %q: %v", shape.Name, cause)
	}
}

func newBuilder(p *pass, rows int) *Builder {
	return &Builder{graph: gorgonia.NewGraph(), pass: p, rows: rows, layout: new(layout), fills: map[*gorgonia.Node]func(){}}
}

// network adds all the layers and returns the head.
func (b *Builder) network() *gorgonia.Node {
	if b.Shape().Name != "" {
		return b.designed()
	}
	var nodes gorgonia.Nodes
	for _, step := range b.pass.network.steps {
		var xs gorgonia.Nodes
		for _, input := range step.inputs {
			xs = append(xs, nodes[input])
		}
		nodes = append(nodes, b.apply(step.layer, xs...))
	}
	return nodes[len(nodes)-1]
}

// A learnable is a node that holds weights.
type learnable struct {
	node  *gorgonia.Node
	from  int
	stock bool // Gorgonia works out its gradient, where a layer's backward pass adds to the flat one itself
}

func (b *Builder) learnable(name string, from int, stock bool, shape ...int) *gorgonia.Node {
	if err := b.layout.checkSize(); err != nil {
		panic(err)
	}
	var data []float32
	if weights := b.pass.network.weights; weights != nil {
		data = weights[from:][:product(shape)]
	} else { // the graph is built only to find the layout
		data = make([]float32, product(shape))
	}
	node := gorgonia.NodeFromAny(b.graph, tensor.New(tensor.WithShape(shape...), tensor.WithBacking(data)), gorgonia.WithName(name))
	b.learnables = append(b.learnables, learnable{node, from, stock})
	return node
}

func (b *Builder) isLearnable(node *gorgonia.Node) bool {
	return slices.ContainsFunc(b.learnables, func(l learnable) bool { return l.node == node })
}

// learns reports whether any weights lie before the node.
func (b *Builder) learns(node *gorgonia.Node) bool {
	return b.isLearnable(node) || slices.ContainsFunc(b.inputsOf(node), b.learns)
}

func (b *Builder) inputsOf(node *gorgonia.Node) (inputs gorgonia.Nodes) {
	if node.Op() == nil || node.Op().Arity() == 0 {
		return nil
	}
	for children := b.graph.From(node.ID()); children.Next(); {
		inputs = append(inputs, children.Node().(*gorgonia.Node))
	}
	return inputs
}

// apply adds a layer to the graph as one op, whose derivative is one more.
func (b *Builder) apply(l layer, xs ...*gorgonia.Node) *gorgonia.Node {
	name, p, inputs := fmt.Sprint("layer ", b.layout.then(l)), b.pass, len(xs)
	if l.width() > maxActivations {
		panic(fmt.Errorf("%s has %d numbers for each sample: the limit is %d", name, l.width(), maxActivations))
	}
	w := &work{y: aligned(b.rows * l.width()), dxs: make([][]float32, inputs)}
	from, to := l.span()
	if inputs == 0 && from == to {
		node := gorgonia.NodeFromAny(b.graph, matrix(w.y, l.width()), gorgonia.WithName(name))
		b.fills[node] = func() { l.forward(p, w) }
		return node
	}
	if from < to {
		xs = append(xs, b.learnable(name+" weights", from, false, 1, to-from))
	}

	forward := &op{name: name, result: matrix(w.y, l.width())}
	forward.run = func(in [][]float32) {
		w.xs = in[:inputs]
		l.forward(p, w)
	}
	forward.derive = func(output, grad *gorgonia.Node) (gradients gorgonia.Nodes) {
		backward := &op{name: name + " backward", result: new(gorgonia.F32)}
		backward.run = func(in [][]float32) {
			w.dy = in[1]
			l.backward(p, w)
		}
		done := backward.apply(output, grad)
		for i, x := range xs[:inputs] {
			gradient := done // Gorgonia wants a node even where it will not use it
			if b.learns(x) {
				w.dxs[i] = aligned(x.Shape().TotalSize())
				gradient = view(fmt.Sprint(name, " input gradient ", i), matrix(w.dxs[i], x.Shape()[1]), done)
			}
			gradients = append(gradients, gradient)
		}
		if from < to {
			gradients = append(gradients, view(name+" weight gradient", matrix(p.grad[from:to], to-from), done))
		}
		return gradients
	}
	return forward.apply(xs...)
}

// differentiate returns the nodes that add the cost's gradient to the flat one.
func (b *Builder) differentiate(cost *gorgonia.Node) gorgonia.Nodes {
	var nodes gorgonia.Nodes
	for _, l := range b.learnables {
		nodes = append(nodes, l.node)
	}
	gradients, err := gorgonia.Grad(cost, nodes...)
	if err != nil {
		panic(fmt.Errorf("differentiate it (does the output depend on every layer?): %w", err))
	}
	for i, l := range b.learnables {
		if l.stock {
			sum := b.pass.grad[l.from:][:l.node.Shape().TotalSize()]
			add := &op{name: l.node.Name() + " gradient", result: new(gorgonia.F32)}
			add.run = func(in [][]float32) { kernel.AddScaled(sum, in[0], 1) }
			gradients[i] = add.apply(gradients[i])
		}
	}
	return gradients
}
