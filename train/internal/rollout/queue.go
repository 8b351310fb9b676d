package rollout

import (
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

// A queue gathers the seats that wait for one network, which runs fastest on many at once.
type queue struct {
	evaluator *nn.Evaluator
	pattern   env.Observation // has room for the views that the network sees
	width     int             // of its memory

	requests []request
	inputs   []*env.Observation
	memories [][]float32
	legal    [][]bool
	policies nn.Policies
}

type request struct {
	table  *table
	seat   int
	sample *Sample // the decision that the answer is for, if it is the learner's
}

func newQueue(network *nn.Network, spec env.Spec) *queue {
	spec.Inputs = network.Shape().Inputs()
	return &queue{evaluator: nn.NewEvaluator(network), pattern: env.NewObservation(spec), width: network.Shape().Memory}
}

// add asks for the network's answer to an observation. That advances the memory, if there is one.
func (q *queue) add(r request, seen *env.Observation, memory []float32) {
	q.requests, q.inputs = append(q.requests, r), append(q.inputs, seen)
	if memory != nil {
		q.memories = append(q.memories, memory)
	}
}

// run empties the queue, and returns what was in it with the network's answers. They hold until the next add.
func (q *queue) run() (requests []request, inputs []*env.Observation, out nn.Outputs) {
	if len(q.requests) > 0 {
		out = q.evaluator.Run(q.inputs, q.memories)
	}
	requests, inputs = q.requests, q.inputs
	q.requests, q.inputs, q.memories = q.requests[:0], q.inputs[:0], q.memories[:0]
	return requests, inputs, out
}

// softmax returns the policies of what run has just returned. They hold until the next call.
func (q *queue) softmax(inputs []*env.Observation, out nn.Outputs) *nn.Policies {
	q.legal = q.legal[:0]
	for _, seen := range inputs {
		q.legal = append(q.legal, seen.Legal)
	}
	q.policies.Set(out, q.legal)
	return &q.policies
}
