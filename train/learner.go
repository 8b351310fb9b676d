package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/parallel"
)

// A policyLoss is the part of a sample's loss in which the algorithms differ. It adds its derivative to dLogits.
type policyLoss func(s *sample, probs, logProbs, dLogits []float32, sums *lossSums) float32

// lossSums add up an update's figures over its samples.
type lossSums struct {
	policy, value, entropy, kl, clipped float64
}

// An objective is the whole loss of one update.
type objective struct {
	policy                     policyLoss
	valueWeight, entropyWeight float32
}

// of returns the loss of one sample and its derivatives. probs and logProbs are scratch space.
func (o objective) of(s *sample, logits []float32, value float32, probs, logProbs, dLogits []float32, sums *lossSums) (
	loss, dValue float32,
) {
	logSum := nn.Softmax(probs, logits, s.legal)
	var entropy float32
	for a, p := range probs {
		logProbs[a] = logits[a] - logSum
		entropy -= p * logProbs[a]
	}
	for a, p := range probs {
		dLogits[a] = o.entropyWeight * p * (logProbs[a] + entropy)
	}
	policy := o.policy(s, probs, logProbs, dLogits, sums)
	miss := value - s.target

	logRatio := float64(logProbs[s.action] - s.logProb)
	sums.policy += float64(policy)
	sums.value += float64(miss * miss / 2)
	sums.entropy += float64(entropy)
	sums.kl += math.Expm1(logRatio) - logRatio
	return policy + o.valueWeight*miss*miss/2 - o.entropyWeight*entropy, o.valueWeight * miss
}

// A learner descends an objective in minibatches, each split among the workers.
type learner struct {
	config  *Config
	adam    *nn.Adam
	graphs  []*nn.Graph
	workers []*learnerWorker
}

type learnerWorker struct {
	inputs          [][]env.Feature
	probs, logProbs []float32
	sums            lossSums
}

func newLearner(config *Config, network *nn.Network) (*learner, error) {
	l := &learner{config: config, adam: nn.NewAdam(network)}
	actions := network.Shape().Actions
	// With a small share of the batch, a worker would spend longer on its copy of the gradient than on its samples.
	const leastShare = 128
	for range min(config.Workers, max(1, config.Batch/leastShare)) {
		graph, err := nn.NewGraph(network)
		if err != nil {
			return nil, err
		}
		l.graphs = append(l.graphs, graph)
		l.workers = append(l.workers, &learnerWorker{probs: make([]float32, actions), logProbs: make([]float32, actions)})
	}
	return l, nil
}

// update trains on the samples and adds what it measured to the metrics.
func (l *learner) update(samples []sample, o objective, rate float64, metrics Metrics) error {
	if len(samples) == 0 { // a tiny rollout, all of it held over
		return nil
	}
	for _, w := range l.workers {
		w.sums = lossSums{}
	}
	batches := max(1, len(samples)/l.config.Batch)
	norms := 0.0
	for range l.config.Epochs {
		order := hashrand.New(l.config.Seed, forShuffle, uint64(l.adam.Steps)).Perm(len(samples))
		for batch := range batches {
			from, to := parallel.Share(len(order), batches, batch)
			if err := l.backward(samples, order[from:to], o); err != nil {
				return err
			}
			norm, err := l.adam.Step(l.graphs, rate, l.config.MaxGradNorm)
			if err != nil {
				return err
			}
			norms += norm
		}
	}
	metrics["grad_norm"] = norms / float64(batches*l.config.Epochs)
	n := float64(len(samples) * l.config.Epochs)
	for _, w := range l.workers {
		metrics["policy_loss"] += w.sums.policy / n
		metrics["value_loss"] += w.sums.value / n
		metrics["entropy"] += w.sums.entropy / n
		metrics["kl"] += w.sums.kl / n
		metrics["clip_fraction"] += w.sums.clipped / n
	}
	return nil
}

// backward leaves in the graphs the gradient of the mean loss of the picked samples.
func (l *learner) backward(samples []sample, picked []int, o objective) error {
	share := 1 / float32(len(picked))
	return parallel.Do(len(l.workers), func(worker int) error {
		from, to := parallel.Share(len(picked), len(l.workers), worker)
		w, mine := l.workers[worker], picked[from:to]
		w.inputs = w.inputs[:0]
		for _, i := range mine {
			w.inputs = append(w.inputs, samples[i].features)
		}
		total, err := l.graphs[worker].Backward(w.inputs, func(i int, logits []float32, value float32, dLogits []float32) (float32, float32) {
			loss, dValue := o.of(&samples[mine[i]], logits, value, w.probs, w.logProbs, dLogits, &w.sums)
			for a := range dLogits {
				dLogits[a] *= share
			}
			return loss * share, dValue * share
		})
		if err == nil && (math.IsNaN(total) || math.IsInf(total, 0)) {
			return nn.ErrNotFinite
		}
		return err
	})
}
