package nn

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"
)

// A builder puts layers into a Gorgonia graph.
type builder struct {
	shape Shape
	graph *gorgonia.ExprGraph
	pass  *pass
	rows  int
	count int // of the layers so far

	learnables gorgonia.Nodes
	inputs     map[*gorgonia.Node]func() // what fills each node that holds a view of the observations
}

var gorgoniaTypes sync.Mutex // Gorgonia's type system is global

// building runs a function that builds a graph. Such functions panic on an error, as [gorgonia.Must] does.
func building(build func()) (err error) {
	gorgoniaTypes.Lock()
	defer gorgoniaTypes.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("build the network: %v", cause)
		}
	}()
	build()
	return nil
}

func newBuilder(shape Shape, p *pass, rows int) *builder {
	return &builder{shape: shape, graph: gorgonia.NewGraph(), pass: p, rows: rows, inputs: map[*gorgonia.Node]func(){}}
}

// network adds all the layers and returns the head.
func (b *builder) network() *gorgonia.Node {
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

// apply adds a layer to the graph as one op, whose derivative is one more.
func (b *builder) apply(l layer, xs ...*gorgonia.Node) *gorgonia.Node {
	b.count++
	name, p, inputs := fmt.Sprint("layer ", b.count), b.pass, len(xs)
	w := &work{y: aligned(b.rows * l.width()), dxs: make([][]float32, inputs)}
	from, to := l.span()
	if inputs == 0 && from == to {
		node := gorgonia.NodeFromAny(b.graph, matrix(w.y, l.width()), gorgonia.WithName(name))
		b.inputs[node] = func() { l.forward(p, w) }
		return node
	}
	if from < to {
		weights := gorgonia.NodeFromAny(b.graph, matrix(p.network.weights[from:to], to-from), gorgonia.WithName(name+" weights"))
		b.learnables, xs = append(b.learnables, weights), append(xs, weights)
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
			dx := w.y[:l.width()] // a stand-in, where nothing before x learns
			cols := len(dx)
			if b.inputs[x] == nil {
				w.dxs[i] = aligned(x.Shape().TotalSize())
				dx, cols = w.dxs[i], x.Shape()[1]
			}
			gradients = append(gradients, view(fmt.Sprint(name, " input gradient ", i), matrix(dx, cols), done))
		}
		if from < to {
			gradients = append(gradients, view(name+" weight gradient", matrix(p.grad[from:to], to-from), done))
		}
		return gradients
	}
	return forward.apply(xs...)
}

func (b *builder) collect(gradients gorgonia.Nodes) gorgonia.Nodes { return gradients }
