package nn

import "github.com/dashgym/dashgym/env"

// Outputs are the head's results for a batch, or the gradients with respect to them.
type Outputs struct {
	data            []float32
	stride, actions int
}

// Len returns the number of samples.
func (o Outputs) Len() int { return len(o.data) / o.stride }

// Logits returns the logits of sample i.
func (o Outputs) Logits(i int) []float32 { return o.data[i*o.stride:][:o.actions] }

// Value returns the value of sample i.
func (o Outputs) Value(i int) float32 { return o.data[i*o.stride+o.actions] }

// SetValue sets the value of sample i.
func (o Outputs) SetValue(i int, value float32) { o.data[i*o.stride+o.actions] = value }

func (n *Network) headWidth() int { return padded(n.shape.Actions + 1) }

func (n *Network) outputs(data []float32, samples int) Outputs {
	return Outputs{data[:samples*n.headWidth()], n.headWidth(), n.shape.Actions}
}

// An Evaluator runs a network forwards. It owns its buffers, so each goroutine needs its own.
type Evaluator struct {
	pass
	works   []work
	tapes   [2]*tape // of a registered network: for a few samples, and for more
	results []float32
	wrapped featureBatch
}

// NewEvaluator returns an evaluator that follows the network's weights as they change.
func NewEvaluator(network *Network) *Evaluator {
	e := &Evaluator{pass: pass{network: network}, works: make([]work, len(network.steps))}
	for i, step := range network.steps {
		e.works[i].xs = make([][]float32, len(step.inputs))
	}
	return e
}

// Run runs the network on each observation. The result holds until the next call, and a sample's does not depend on
// what else is in the batch.
//
// If the network has a recurrent layer, memory has [Shape.Memory] numbers for each observation, which are zeros at the
// start of an episode, and Run advances them. Otherwise memory is not used.
func (e *Evaluator) Run(batch []*env.Observation, memory [][]float32) Outputs {
	n := e.network
	out := n.outputs(grow(&e.results, len(batch)*n.headWidth()), len(batch))
	run, chunk := e.runSteps, n.chunk
	if n.shape.Name != "" {
		run, chunk = e.runTape, tapeRows[1]
	}
	for first := 0; first < len(batch); first += chunk {
		e.take(Batch{batch, memory}, first, min(first+chunk, len(batch)))
		run(out.data[first*out.stride:])
	}
	for i := 0; n.scale != unscaled && i < len(batch); i++ {
		out.SetValue(i, n.scale.mean+n.scale.deviation*out.Value(i))
	}
	return out
}

// Forward is [Evaluator.Run] for a network that sees only features and has no memory.
func (e *Evaluator) Forward(batch [][]env.Feature) Outputs {
	return e.Run(e.wrapped.observations(batch), nil)
}

func (e *Evaluator) runSteps(out []float32) {
	for i, step := range e.network.steps {
		w := &e.works[i]
		for j, input := range step.inputs {
			w.xs[j] = e.works[input].y
		}
		if i == len(e.works)-1 {
			w.y = out
		} else {
			grow(&w.y, e.rows*step.layer.width())
		}
		step.layer.forward(&e.pass, w)
	}
}

// tapeRows does not start at 1, because Gorgonia takes a matrix with one row for a vector.
var tapeRows = [2]int{2, 32}

// runTape panics on an error, of which the trial that the network passed when it was made leaves little chance.
func (e *Evaluator) runTape(out []float32) {
	size := 0
	if e.rows > tapeRows[0] {
		size = 1
	}
	var err error
	if e.tapes[size] == nil {
		err = building(e.network.shape, func() {
			b := newBuilder(&e.pass, tapeRows[size])
			e.tapes[size] = b.record(b.network())
		})
	}
	if err == nil {
		err = e.tapes[size].run(&e.pass)
	}
	if err != nil {
		panic(err)
	}
	copy(out, e.tapes[size].result()[:e.samples*e.network.headWidth()])
}
