package train

import (
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

// A queue gathers the seats that wait for one network, which runs fastest on many at once.
type queue struct {
	evaluator *nn.Evaluator
	requests  []request
	inputs    [][]env.Feature
}

type request struct {
	table *table
	seat  int
	legal []bool
}

func (q *queue) add(t *table, seat int, into *memory) {
	features, legal := into.observe(t.play, seat, t.spec)
	q.requests, q.inputs = append(q.requests, request{t, seat, legal}), append(q.inputs, features)
}

// serve runs the network on what has been added, and empties the queue.
func (q *queue) serve(answer func(r request, features []env.Feature, logits []float32, value float32)) {
	if len(q.requests) == 0 {
		return
	}
	out := q.evaluator.Forward(q.inputs)
	for i, r := range q.requests {
		answer(r, q.inputs[i], out.Logits(i), out.Value(i))
	}
	q.requests, q.inputs = q.requests[:0], q.inputs[:0]
}

// A memory holds many observations in two allocations.
type memory struct {
	features []env.Feature
	legal    []bool
}

func (m *memory) forget() { m.features, m.legal = m.features[:0], m.legal[:0] }

func (m *memory) observe(game env.Game, seat int, spec env.Spec) ([]env.Feature, []bool) {
	f, l := len(m.features), len(m.legal)
	m.features, m.legal = slices.Grow(m.features, spec.MaxActive), slices.Grow(m.legal, spec.Actions)[:l+spec.Actions]
	m.features = append(m.features, game.Observe(seat, m.features[f:], m.legal[l:])...)
	return m.features[f:], m.legal[l:]
}
