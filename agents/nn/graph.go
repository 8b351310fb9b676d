package nn

import (
	"fmt"
	"slices"
	"sync"

	"gorgonia.org/gorgonia"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// A Loss returns the loss of one sample of a batch, given the network's logits and value for it.
// It sets dLogits, which starts as zeros, and returns dValue: the loss's derivatives.
type Loss func(sample int, logits []float32, value float32, dLogits []float32) (loss, dValue float32)

// chunk is how many samples go through the graph at a time: few enough for their activations to stay in cache.
const chunk = 256

// A Graph is a network as a Gorgonia expression graph with its gradients. Each goroutine needs its own.
type Graph struct {
	network *Network
	machine gorgonia.VM
	grad    []float32 // laid out like the weights; the backward ops add to it

	// What the ops work on in the current run.
	batch [][]env.Feature
	first int // the number of batch[0] in the whole batch
	loss  Loss
	cost  gorgonia.F32
}

// building guards Gorgonia's type system, which is global.
var building sync.Mutex

// NewGraph builds the graph and has Gorgonia differentiate it.
func NewGraph(network *Network) (*Graph, error) {
	building.Lock()
	defer building.Unlock()
	g := &Graph{network: network, grad: aligned(len(network.weights))}
	graph := gorgonia.NewGraph()
	var learnables gorgonia.Nodes
	var x *gorgonia.Node
	for i, l := range network.layers {
		name := fmt.Sprint("layer", i)
		weights := gorgonia.NodeFromAny(graph, matrix(l.all(network.weights), l.stride), gorgonia.WithName(name))
		learnables = append(learnables, weights)
		var err error
		if i == 0 {
			x, err = g.sparse(name, l, weights)
		} else {
			x, err = g.dense(name, l, weights, x)
		}
		if err != nil {
			return nil, err
		}
	}
	cost, err := g.sumOfLosses(x)
	if err != nil {
		return nil, err
	}
	if _, err := gorgonia.Grad(cost, learnables...); err != nil {
		return nil, fmt.Errorf("differentiate the network: %w", err)
	}
	g.machine = gorgonia.NewTapeMachine(graph)
	return g, nil
}

// Backward works out the gradient of the sum of the batch's losses, for [Adam.Step], and returns that sum.
func (g *Graph) Backward(batch [][]env.Feature, loss Loss) (float64, error) {
	clear(g.grad)
	total := 0.0
	for g.first, g.loss = 0, loss; g.first < len(batch); g.first += chunk {
		g.batch = batch[g.first:min(g.first+chunk, len(batch))]
		g.machine.Reset() // without this, RunAll silently does nothing
		if err := g.machine.RunAll(); err != nil {
			return 0, fmt.Errorf("run the network's graph: %w", err)
		}
		total += float64(g.cost)
	}
	return total, nil
}

// sparse is the first layer: a ReLU of the bias plus the rows of the active features.
func (g *Graph) sparse(name string, l layer, weights *gorgonia.Node) (*gorgonia.Node, error) {
	y := aligned(chunk * l.stride)
	forward := &op{name: name + " sum", result: matrix(y, l.stride)}
	forward.run = func(in [][]float32) { l.sparseForward(y, in[0], g.batch) }
	forward.derive = func(output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
		dz, err := g.beforeReLU(name, l, output, grad)
		if err != nil {
			return nil, err
		}
		dWeights, err := g.weightGradient(name, l, func(in [][]float32) {
			for i, features := range g.batch {
				kernel.AddToRows(l.matrix(g.grad), features, in[0][i*l.stride:][:l.stride])
			}
		}, dz)
		return gorgonia.Nodes{dWeights}, err
	}
	return forward.apply(weights)
}

// dense is a product, a bias and, in all but the head, a ReLU.
func (g *Graph) dense(name string, l layer, weights, x *gorgonia.Node) (*gorgonia.Node, error) {
	y := aligned(chunk * l.stride)
	forward := &op{name: name + " dense", result: matrix(y, l.stride)}
	forward.run = func(in [][]float32) { l.denseForward(y, in[0], in[1], len(g.batch)) }
	forward.derive = func(output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
		dz, err := g.beforeReLU(name, l, output, grad)
		if err != nil {
			return nil, err
		}
		dWeights, err := g.weightGradient(name, l, func(in [][]float32) {
			g.addProduct(l.matrix(g.grad), in[1], l.in, in[0], l.stride)
		}, dz, x)
		if err != nil {
			return nil, err
		}
		dx, err := g.inputGradient(name, l, dz, weights)
		return gorgonia.Nodes{dWeights, dx}, err
	}
	return forward.apply(weights, x)
}

// beforeReLU carries a gradient back through the layer's ReLU, if it has one.
func (g *Graph) beforeReLU(name string, l layer, output, grad *gorgonia.Node) (*gorgonia.Node, error) {
	if !l.relu {
		return grad, nil
	}
	dz := aligned(chunk * l.stride)
	gate := &op{name: name + " gate", result: matrix(dz, l.stride)}
	gate.run = func(in [][]float32) { kernel.Gate(dz[:len(g.batch)*l.stride], in[0], in[1]) }
	return gate.apply(grad, output)
}

var ones = slices.Repeat([]float32{1}, chunk)

// weightGradient adds to the gradient of the layer's matrix through addMatrix, and to that of its bias.
// The first input is the gradient of the layer's sums.
func (g *Graph) weightGradient(
	name string, l layer, addMatrix func([][]float32), inputs ...*gorgonia.Node,
) (*gorgonia.Node, error) {
	gradient := &op{name: name + " weight gradient", result: matrix(l.all(g.grad), l.stride)}
	gradient.run = func(in [][]float32) {
		addMatrix(in)
		g.addProduct(l.bias(g.grad), ones, 1, in[0], l.stride)
	}
	return gradient.apply(inputs...)
}

// addProduct adds the transpose of x times dz to sum. Both have a row for each sample.
func (g *Graph) addProduct(sum, x []float32, xCols int, dz []float32, dzCols int) {
	kernel.Multiply(&kernel.Product{
		M: xCols, K: len(g.batch), N: dzCols, A: x, ARow: 1, ACol: xCols, B: dz,
		Init: sum, InitRow: dzCols, Floor: noFloor, C: sum,
	})
}

func (g *Graph) inputGradient(name string, l layer, dz, weights *gorgonia.Node) (*gorgonia.Node, error) {
	dx, transposed, zeros := aligned(chunk*l.in), aligned(l.out*l.in), aligned(l.in)
	gradient := &op{name: name + " input gradient", result: matrix(dx, l.in)}
	gradient.run = func(in [][]float32) {
		for row := 0; g.first == 0 && row < l.in; row++ { // the weights change only between batches
			for col, weight := range in[1][row*l.stride:][:l.out] {
				transposed[col*l.in+row] = weight
			}
		}
		kernel.Multiply(&kernel.Product{
			M: len(g.batch), K: l.out, N: l.in, A: in[0], ARow: l.stride, ACol: 1, B: transposed,
			Init: zeros, Floor: noFloor, C: dx,
		})
	}
	return gradient.apply(dz, weights)
}

// sumOfLosses is the graph's cost. The loss gives its derivatives in the forward pass, so the backward op only scales
// them. Gorgonia's own SoftMax is not used: it takes no mask, and overflows.
func (g *Graph) sumOfLosses(head *gorgonia.Node) (*gorgonia.Node, error) {
	stride := head.Shape()[1]
	dHead := g.network.outputs(aligned(chunk * stride))
	forward := &op{name: "loss", result: &g.cost}
	forward.run = func(in [][]float32) {
		out := g.network.outputs(in[0])
		clear(dHead.data)
		g.cost = 0
		for i := range g.batch {
			loss, dValue := g.loss(g.first+i, out.Logits(i), out.Value(i), dHead.Logits(i))
			dHead.SetValue(i, dValue)
			g.cost += gorgonia.F32(loss)
		}
	}
	forward.derive = func(output, grad *gorgonia.Node) (gorgonia.Nodes, error) {
		backward := &op{name: "loss gradient", result: matrix(dHead.data, stride)}
		backward.run = func(in [][]float32) {
			for i := range dHead.data {
				dHead.data[i] *= in[1][0]
			}
		}
		node, err := backward.apply(output, grad)
		return gorgonia.Nodes{node}, err
	}
	return forward.apply(head)
}
