package nn

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// Outputs are the head's results for a batch, or the gradients with respect to them.
type Outputs struct {
	data            []float32
	stride, actions int
}

// Logits returns the logits of sample i.
func (o Outputs) Logits(i int) []float32 { return o.data[i*o.stride:][:o.actions] }

// Value returns the value of sample i.
func (o Outputs) Value(i int) float32 { return o.data[i*o.stride+o.actions] }

// SetValue sets the value of sample i.
func (o Outputs) SetValue(i int, value float32) { o.data[i*o.stride+o.actions] = value }

func (n *Network) outputs(data []float32) Outputs {
	return Outputs{data, n.layers[len(n.layers)-1].stride, n.shape.Actions}
}

// An Evaluator runs a network forwards. It owns its buffers, so each goroutine needs its own.
type Evaluator struct {
	network     *Network
	activations [][]float32
}

// NewEvaluator returns an evaluator that follows the network's weights as they change.
func NewEvaluator(network *Network) *Evaluator {
	return &Evaluator{network, make([][]float32, len(network.layers))}
}

// Forward runs the network on each sample's active features. The result holds until the next call.
// A sample's result does not depend on what else is in the batch.
func (e *Evaluator) Forward(batch [][]env.Feature) Outputs {
	var x []float32
	for i, l := range e.network.layers {
		if size := len(batch) * l.stride; len(e.activations[i]) < size {
			e.activations[i] = aligned(size)
		}
		y := e.activations[i]
		if i == 0 {
			l.sparseForward(y, l.all(e.network.weights), batch)
		} else {
			l.denseForward(y, l.all(e.network.weights), x, len(batch))
		}
		x = y
	}
	return e.network.outputs(x)
}

var noFloor = float32(math.Inf(-1))

func (l layer) sparseForward(y, weights []float32, batch [][]env.Feature) {
	table, bias := weights[:l.in*l.stride], weights[l.in*l.stride:]
	for i, features := range batch {
		kernel.SumRows(y[i*l.stride:][:l.stride], bias, table, features)
	}
}

func (l layer) denseForward(y, weights, x []float32, rows int) {
	p := kernel.Product{M: rows, K: l.in, N: l.stride, A: x, ARow: l.in, ACol: 1, B: weights, C: y}
	p.Init = weights[l.in*l.stride:]
	if !l.relu {
		p.Floor = noFloor
	}
	kernel.Multiply(&p)
}

// Softmax sets probs to the policy's probabilities, which are 0 for actions that are not legal,
// and returns the number that turns a logit into a log probability when subtracted from it.
func Softmax(probs, logits []float32, legal []bool) (logSum float32) {
	top := noFloor
	for a, logit := range logits {
		if legal[a] {
			top = max(top, logit)
		}
	}
	var sum float32
	for a, logit := range logits {
		probs[a] = 0
		if legal[a] {
			// The limit keeps gradients clear of denormal numbers, which are slow.
			probs[a] = float32(math.Exp(float64(max(logit-top, -30))))
			sum += probs[a]
		}
	}
	if sum == 0 {
		return 0
	}
	for a := range logits {
		probs[a] /= sum
	}
	return top + float32(math.Log(float64(sum)))
}

// Sample returns the action that a uniform number in [0, 1) picks from the probabilities.
func Sample(probs []float32, uniform float64) int {
	picked := 0
	for a, p := range probs {
		if p > 0 {
			picked = a
			if uniform -= float64(p); uniform < 0 {
				break
			}
		}
	}
	return picked
}
