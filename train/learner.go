package train

import (
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/parallel"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// maxSequence is the most steps through which a recurrent layer's gradient goes back.
const maxSequence = 64

// A learner descends an objective in minibatches, each split among the workers.
type learner struct {
	config    *Config
	network   *nn.Network
	optimiser *nn.Optimiser
	workers   []*lossWorker

	entropyBoost float64

	starts []int     // of the sequences among the samples, and then the samples' end
	picked []*Sample // the minibatch
	batch  nn.Batch
}

func newLearner(config *Config, network *nn.Network) (*learner, error) {
	optimiser, err := nn.NewOptimiser(network, nn.OptimiserConfig{
		Method: config.Optimiser, WeightDecay: config.WeightDecay, Beta2: config.Beta2, Workers: config.Workers,
		DenseUpdate: config.Version < 2,
	})
	if err != nil {
		return nil, err
	}
	l := &learner{config: config, network: network, optimiser: optimiser}
	for range optimiser.Workers() {
		l.workers = append(l.workers, new(lossWorker))
	}
	return l, nil
}

// descend trains on the samples, when the given share of the budget is spent, and adds what it measured to the metrics.
func (l *learner) descend(samples []*Sample, loss Loss, done float64, metrics Metrics) error {
	if len(samples) == 0 {
		return nil
	}
	c := l.config
	rate := c.LearningRate + done*(c.FinalLearningRate-c.LearningRate)
	goal := newObjective(c, l.network, loss, done)
	goal.entropyWeight += float32(l.entropyBoost)
	for _, w := range l.workers {
		w.sums = lossSums{}
	}
	sequences := l.findSequences(samples)
	batches, norms := max(1, min(len(samples)/c.Batch, sequences)), 0.0
	for range c.Epochs {
		order := hashrand.New(c.Seed, rollout.ForShuffle, uint64(l.optimiser.Steps)).Perm(sequences)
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
	if c.EntropyFloor > 0 {
		metrics["entropy_bonus"] = float64(goal.entropyWeight)
		l.entropyBoost = nextEntropyBoost(l.entropyBoost, c.EntropyFloor, done, metrics["entropy"], samples)
	}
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
	if l.config.Memory == 0 { // this loop is short enough for the processor to fetch many samples at once
		picked, seen := l.picked, l.batch.Observations
		for _, i := range sequences {
			picked, seen = append(picked, samples[i]), append(seen, &samples[i].Observation)
		}
		l.picked, l.batch.Observations = picked, seen
		return
	}
	for _, sequence := range sequences {
		for i, s := range samples[l.starts[sequence]:l.starts[sequence+1]] {
			l.picked, l.batch.Observations = append(l.picked, s), append(l.batch.Observations, &s.Observation)
			if i == 0 {
				l.batch.Memory = append(l.batch.Memory, s.Memory)
			} else {
				l.batch.Memory = append(l.batch.Memory, nil)
			}
		}
	}
}

// step descends the mean loss of the minibatch, and returns the length of its gradient.
func (l *learner) step(goal *objective, rate float64) (norm float64, err error) {
	weight := 1 / float32(len(l.picked))
	return l.optimiser.StepAll(l.batch, func(worker int) nn.BatchLoss {
		return func(first int, out, grad nn.Outputs) float32 {
			return l.workers[worker].differentiate(goal, l.picked[first:][:out.Len()], weight, out, grad)
		}
	}, rate, l.config.MaxGradNorm)
}

// observe lets the network's normalisation of its inputs follow the samples.
func (l *learner) observe(samples []*Sample) {
	if samples[0].Values == nil && samples[0].Channels == nil {
		return
	}
	// The statistics hardly move in one update, so a part of a large one will do. A fixed stride could fall into step with
	// the games.
	const enough = 1024
	seen, every := l.batch.Observations[:0], max(1, len(samples)/enough)
	for i := 0; i+every <= len(samples); i += every {
		seen = append(seen, &samples[i+int(hashrand.Uint64(uint64(i))%uint64(every))].Observation)
	}
	l.batch.Observations = seen
	l.network.Observe(seen)
}
