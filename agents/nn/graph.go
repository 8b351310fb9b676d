package nn

import (
	"fmt"

	"gorgonia.org/gorgonia"

	"github.com/dashgym/dashgym/env"
)

// A Loss returns the loss of one sample of a batch, given the network's logits and value for it.
// It sets dLogits, which starts as zeros, and returns dValue: the loss's derivatives.
type Loss func(sample int, logits []float32, value float32, dLogits []float32) (loss, dValue float32)

// A BatchLoss is a [Loss] for several consecutive samples at once, of which the first has the given number.
// It returns the sum of their losses and sets grad, which starts as zeros.
type BatchLoss func(first int, out, grad Outputs) float32

// A Graph is a network as a Gorgonia expression graph with its gradients. Each goroutine needs its own.
type Graph struct {
	pass
	tape    *tape
	wrapped featureBatch

	loss BatchLoss
	cost gorgonia.F32
}

// NewGraph builds the graph and has Gorgonia differentiate it.
func NewGraph(network *Network) (*Graph, error) {
	g := &Graph{pass: pass{network: network, grad: aligned(len(network.weights))}}
	if err := g.build(network.chunk); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) build(capacity int) error {
	return building(g.network.shape, func() {
		b := newBuilder(&g.pass, capacity)
		cost := g.sumOfLosses(b.network())
		g.tape = b.record(append(b.differentiate(cost), cost)...)
	})
}

// Differentiate works out the gradient of the sum of the batch's losses, for an optimiser's step, and returns that sum.
func (g *Graph) Differentiate(batch Batch, loss Loss) (float64, error) {
	return g.DifferentiateAll(batch, loss.batched())
}

func (loss Loss) batched() BatchLoss {
	return func(first int, out, grad Outputs) (sum float32) {
		for i := range out.Len() {
			cost, dValue := loss(first+i, out.Logits(i), out.Value(i), grad.Logits(i))
			grad.SetValue(i, dValue)
			sum += cost
		}
		return sum
	}
}

// DifferentiateAll is [Graph.Differentiate] for a loss that takes many samples at once.
func (g *Graph) DifferentiateAll(batch Batch, loss BatchLoss) (total float64, err error) {
	if err := batch.checkMemory(g.network.shape.Memory); err != nil {
		return 0, err
	}
	clear(g.grad)
	return g.addGradient(batch, loss)
}

func (g *Graph) addGradient(batch Batch, loss BatchLoss) (total float64, err error) {
	g.loss = loss
	for first, end := 0, 0; first < len(batch.Observations); first = end {
		if end = min(first+g.network.chunk, len(batch.Observations)); g.network.shape.Memory > 0 {
			end = batch.wholeSequences(first, g.network.chunk)
		}
		if end-first > g.tape.capacity {
			if err := g.build(padded(end - first)); err != nil {
				return 0, err
			}
		}
		g.take(batch, first, end)
		if err := g.tape.run(&g.pass); err != nil {
			return 0, fmt.Errorf("run the network's graph: %w", err)
		}
		total += float64(g.cost)
	}
	return total, nil
}

// Backward is [Graph.Differentiate] for a network that sees only features and has no memory.
func (g *Graph) Backward(batch [][]env.Feature, loss Loss) (float64, error) {
	if inputs := g.network.shape.Inputs(); inputs != env.Features {
		return 0, fmt.Errorf("the network sees %v, and not features alone", inputs)
	}
	return g.Differentiate(Batch{Observations: g.wrapped.observations(batch)}, loss)
}

// sumOfLosses is the graph's cost. The loss gives its derivatives in the forward pass, and the cost's own is 1, so there
// is nothing to do backwards. Gorgonia's own SoftMax is not used: it takes no mask, and overflows.
func (g *Graph) sumOfLosses(head *gorgonia.Node) *gorgonia.Node {
	dHead := aligned(head.Shape().TotalSize())
	forward := &op{name: "loss", result: &g.cost}
	forward.run = func(in [][]float32) {
		clear(dHead[:g.rows*g.network.headWidth()])
		g.cost = gorgonia.F32(g.loss(g.first, g.network.outputs(in[0], g.samples), g.network.outputs(dHead, g.samples)))
	}
	forward.derive = func(output, grad *gorgonia.Node) gorgonia.Nodes {
		return gorgonia.Nodes{view("loss gradient", matrix(dHead, g.network.headWidth()), output, grad)}
	}
	return forward.apply(head)
}
