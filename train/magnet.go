package train

import (
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
)

// magnetBatch is how many samples the magnet is run on at once.
const magnetBatch = 128

// A magnet works out the probabilities of the policy that the learner is pulled towards.
type magnet struct {
	readers  []magnetReader
	logProbs []float32
	starts   []int
}

// annotate sets each sample's Magnet. With memory, the magnet keeps its own along each seat's consecutive decisions.
func (m *magnet) annotate(samples []*Sample, network *nn.Network, workers int) {
	shape := network.Shape()
	if m.readers == nil {
		m.readers = make([]magnetReader, workers)
	}
	for i := range m.readers {
		m.readers[i].evaluator = nn.NewEvaluator(network)
	}
	m.logProbs, m.starts = slices.Grow(m.logProbs[:0], len(samples)*shape.Actions), m.starts[:0]
	for i, s := range samples {
		if s.Magnet = m.logProbs[i*shape.Actions : (i+1)*shape.Actions]; shape.Memory == 0 || i == 0 || !s.Follows {
			m.starts = append(m.starts, i)
		}
	}
	sequences := len(m.starts)
	m.starts = append(m.starts, len(samples))
	_ = parallel.Compute((sequences+magnetBatch-1)/magnetBatch, len(m.readers), func(thread, i int) error {
		m.readers[thread].read(samples, m.starts[i*magnetBatch:min(sequences, (i+1)*magnetBatch)+1], shape.Memory)
		return nil
	})
}

// A magnetReader is one goroutine's means of running the magnet.
type magnetReader struct {
	evaluator *nn.Evaluator
	policies  nn.Policies
	memory    []float32

	samples  []*Sample
	seen     []*env.Observation
	legal    [][]bool
	memories [][]float32
}

// read annotates the sequences that lie between the bounds: first the first sample of each, then the second, and so on.
func (r *magnetReader) read(samples []*Sample, bounds []int, width int) {
	r.memory = r.memory[:0]
	for _, start := range bounds[:len(bounds)-1] {
		r.memory = append(r.memory, samples[start].Memory...)
	}
	for step := 0; ; step++ {
		r.samples, r.seen, r.legal, r.memories = r.samples[:0], r.seen[:0], r.legal[:0], r.memories[:0]
		for i, end := range bounds[1:] {
			if at := bounds[i] + step; at < end {
				s := samples[at]
				r.samples, r.seen, r.legal = append(r.samples, s), append(r.seen, &s.Observation), append(r.legal, s.Legal)
				r.memories = append(r.memories, r.memory[i*width:(i+1)*width])
			}
		}
		if len(r.samples) == 0 {
			return
		}
		r.policies.Set(r.evaluator.Run(r.seen, r.memories), r.legal)
		for i, s := range r.samples {
			copy(s.Magnet, r.policies.LogProbs(i))
		}
	}
}
