package nn

import (
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/env"
)

// A Batch is what a [Graph] differentiates a network on.
type Batch struct {
	Observations []*env.Observation
	// Memory is used only by a network with a recurrent layer, for which consecutive samples form sequences of any
	// length. Memory[i] is the state from which sample i starts a sequence, or nil if it follows sample i-1.
	// Gradients flow back to the start of a sequence and no further.
	Memory [][]float32
}

func (b Batch) checkMemory(width int) error {
	if width == 0 || len(b.Observations) == 0 {
		return nil
	}
	if len(b.Memory) != len(b.Observations) || b.Memory[0] == nil {
		return errors.New("a batch for a recurrent network needs an element of Memory for each sample, and the first must not be nil")
	}
	for i, state := range b.Memory {
		if state != nil && len(state) != width {
			return fmt.Errorf("the memory of sample %d has %d numbers: want %d", i, len(state), width)
		}
	}
	return nil
}

// wholeSequences returns the end of the longest run of whole sequences that starts at first and has at most limit
// samples, or else of the one sequence that starts there.
func (b Batch) wholeSequences(first, limit int) int {
	end := min(first+limit, len(b.Observations))
	for back := end; back > first; back-- {
		if back == len(b.Memory) || b.Memory[back] != nil {
			return back
		}
	}
	for end < len(b.Memory) && b.Memory[end] == nil {
		end++
	}
	return end
}

// take points the pass at some samples of a batch.
func (p *pass) take(batch Batch, first, end int) {
	p.first, p.samples, p.rows, p.observations = first, end-first, end-first, batch.Observations[first:end]
	if p.network.shape.Memory > 0 {
		p.memory = batch.Memory[first:end]
	}
	p.features = p.features[:0]
	for i := 0; p.network.shape.Features > 0 && i < p.rows; i++ {
		p.features = append(p.features, p.observations[i].Features)
	}
}

// padding fills a chunk up for Gorgonia's own ops, whose sizes are fixed. It repeats a real sample, because an op could
// make a NaN of anything else, and that would spoil the gradients even though no loss depends on it.
type padding struct {
	observations []*env.Observation
	memory       [][]float32
	blank        []float32
}

func (d *padding) fill(p *pass, rows int) {
	d.observations, d.memory = append(d.observations[:0], p.observations...), append(d.memory[:0], p.memory...)
	for ; p.rows < rows; p.rows++ {
		d.observations = append(d.observations, p.observations[0])
		if len(p.features) > 0 {
			p.features = append(p.features, p.features[0])
		}
		if len(p.memory) > 0 {
			d.memory = append(d.memory, grow(&d.blank, len(p.memory[0])))
		}
	}
	p.observations, p.memory = d.observations, d.memory
}

// A featureBatch presents lists of features as observations.
type featureBatch []*env.Observation

func (f *featureBatch) observations(batch [][]env.Feature) []*env.Observation {
	for i, features := range batch {
		if i == len(*f) {
			*f = append(*f, new(env.Observation))
		}
		(*f)[i].Features = features
	}
	return (*f)[:len(batch)]
}
