package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/parallel"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// maxSequence is the most steps through which a recurrent layer's gradient goes back.
const maxSequence = 64

// A learner descends an objective in minibatches, each split among the workers.
type learner struct {
	config  *Config
	network *nn.Network
	adam    *nn.Adam
	graphs  []*nn.Graph
	workers []*lossWorker

	starts []int     // of the sequences among the samples, and then the samples' end
	picked []*Sample // the minibatch
	batch  nn.Batch
}

func newLearner(config *Config, network *nn.Network) (*learner, error) {
	l := &learner{config: config, network: network, adam: nn.NewAdam(network)}
	// With a small share of the batch, a worker would spend longer on its copy of the gradient than on its samples.
	const leastShare = 128
	for range min(config.Workers, max(1, config.Batch/leastShare)) {
		graph, err := nn.NewGraph(network)
		if err != nil {
			return nil, err
		}
		l.graphs, l.workers = append(l.graphs, graph), append(l.workers, newLossWorker(network.Shape().Actions))
	}
	return l, nil
}

func (l *learner) save() (steps int, tensors []nn.Tensor) { return l.adam.Steps, l.adam.Tensors() }

func (l *learner) load(steps int, tensors []nn.Tensor) error {
	l.adam.Steps = steps
	return l.adam.Load(tensors)
}

// descend trains on the samples, when the given share of the budget is spent, and adds what it measured to the metrics.
func (l *learner) descend(samples []*Sample, loss Loss, done float64, metrics Metrics) error {
	if len(samples) == 0 {
		return nil
	}
	c := l.config
	rate := c.LearningRate + done*(c.FinalLearningRate-c.LearningRate)
	goal := newObjective(c, l.network, loss, done)
	for _, w := range l.workers {
		w.sums = lossSums{}
	}
	sequences := l.findSequences(samples)
	batches, norms := max(1, min(len(samples)/c.Batch, sequences)), 0.0
	for range c.Epochs {
		order := hashrand.New(c.Seed, rollout.ForShuffle, uint64(l.adam.Steps)).Perm(sequences)
		for batch := range batches {
			from, to := parallel.Share(len(order), batches, batch)
			l.pick(samples, order[from:to])
			norm, err := l.step(goal, rate)
			if err != nil {
				return err
			}
			norms += norm
		}
	}
	metrics["learning_rate"], metrics["grad_norm"] = rate, norms/float64(batches*c.Epochs)
	var sums lossSums
	for _, w := range l.workers {
		sums.add(w.sums)
	}
	sums.describe(float64(len(samples)*c.Epochs), metrics)
	return nil
}

// findSequences splits the samples into the pieces that are shuffled, and returns how many there are.
// Without memory, each sample is one.
func (l *learner) findSequences(samples []*Sample) int {
	l.starts = l.starts[:0]
	recurrent := l.config.Memory > 0
	for i, s := range samples {
		if !recurrent || i == 0 || !s.Follows || i-l.starts[len(l.starts)-1] == maxSequence {
			l.starts = append(l.starts, i)
		}
	}
	l.starts = append(l.starts, len(samples))
	return len(l.starts) - 1
}

// pick makes a minibatch of the listed sequences.
func (l *learner) pick(samples []*Sample, sequences []int) {
	l.picked, l.batch.Observations, l.batch.Memory = l.picked[:0], l.batch.Observations[:0], l.batch.Memory[:0]
	for _, sequence := range sequences {
		for i, s := range samples[l.starts[sequence]:l.starts[sequence+1]] {
			l.picked, l.batch.Observations = append(l.picked, s), append(l.batch.Observations, &s.Observation)
			if l.config.Memory > 0 && i == 0 {
				l.batch.Memory = append(l.batch.Memory, s.Memory)
			} else if l.config.Memory > 0 {
				l.batch.Memory = append(l.batch.Memory, nil)
			}
		}
	}
}

// step descends the mean loss of the minibatch, and returns the length of its gradient.
func (l *learner) step(goal *objective, rate float64) (norm float64, err error) {
	weight := 1 / float32(len(l.picked))
	edge := func(worker int) int {
		at, _ := parallel.Share(len(l.picked), len(l.workers), worker)
		for at < len(l.batch.Memory) && l.batch.Memory[at] == nil {
			at++
		}
		return at
	}
	err = parallel.Do(len(l.workers), func(worker int) error {
		from, to := edge(worker), edge(worker+1)
		batch := nn.Batch{Observations: l.batch.Observations[from:to]}
		if l.config.Memory > 0 {
			batch.Memory = l.batch.Memory[from:to]
		}
		total, err := l.graphs[worker].DifferentiateAll(batch, func(first int, out, grad nn.Outputs) float32 {
			return l.workers[worker].differentiate(goal, l.picked[from+first:][:out.Len()], weight, out, grad)
		})
		if err == nil && (math.IsNaN(total) || math.IsInf(total, 0)) {
			return nn.ErrNotFinite
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return l.adam.Step(l.graphs, rate, l.config.MaxGradNorm)
}

// observe lets the network's normalisation of its inputs follow the samples.
func (l *learner) observe(samples []*Sample) {
	if samples[0].Values == nil && samples[0].Channels == nil {
		return
	}
	seen := make([]*env.Observation, 0, len(samples))
	for _, s := range samples {
		seen = append(seen, &s.Observation)
	}
	l.network.Observe(seen)
}
