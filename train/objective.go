package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
)

// An objective is the whole loss of one update: the algorithm's own part, and those that all algorithms share.
type objective struct {
	policy                                  Loss
	valueWeight, entropyWeight, fatalWeight float32
	fatalMargin                             float64
	valueMean, valueDeviation               float32 // the units in which the network's raw value is
	clip                                    float32 // only to count how often a ratio is past it
}

func newObjective(c *Config, network *nn.Network, policy Loss, done float64) *objective {
	o := &objective{
		policy: policy, valueWeight: float32(c.ValueWeight), entropyWeight: float32(c.Entropy + done*(c.FinalEntropy-c.Entropy)),
		fatalWeight: float32(c.FatalWeight), fatalMargin: c.FatalMargin, clip: float32(c.Clip),
	}
	o.valueMean, o.valueDeviation = network.ValueScale()
	return o
}

// lossSums add up an update's figures over its samples.
type lossSums struct {
	policy, value, entropy, kl, clipped, fatal float64
}

func (s *lossSums) add(o lossSums) {
	*s = lossSums{s.policy + o.policy, s.value + o.value, s.entropy + o.entropy, s.kl + o.kl, s.clipped + o.clipped, s.fatal + o.fatal}
}

func (s *lossSums) describe(samples float64, metrics Metrics) {
	metrics["policy_loss"], metrics["value_loss"], metrics["entropy"] = s.policy/samples, s.value/samples, s.entropy/samples
	metrics["kl"], metrics["clip_fraction"] = s.kl/samples, s.clipped/samples
	if s.fatal > 0 {
		metrics["fatal_loss"] = s.fatal / samples
	}
}

// A lossWorker is one goroutine's scratch space for the objective.
type lossWorker struct {
	legal      [][]bool
	fetched    float32
	policies   nn.Policies
	prediction Prediction
	sums       lossSums
}

// differentiate returns the sum of the samples' losses times the weight, and sets grad to its derivatives.
func (w *lossWorker) differentiate(o *objective, samples []*Sample, weight float32, out, grad nn.Outputs) (sum float32) {
	// Shuffled samples lie far apart. Touching them in a short loop fetches many at once, where the loss would wait for each.
	legal, fetched := w.legal[:0], float32(0)
	for _, s := range samples {
		legal, fetched = append(legal, s.Legal), fetched+s.LogProb+float32(int64(s.Fatal))
	}
	w.legal, w.fetched = legal, fetched
	w.policies.Set(out, legal)
	for i, s := range samples {
		dLogits := grad.Logits(i)
		w.prediction.Probs, w.prediction.LogProbs = w.policies.Probs(i), w.policies.LogProbs(i)
		loss, dValue := w.loss(o, s, w.policies.Entropy(i), out.Value(i), dLogits)
		for a := range dLogits {
			dLogits[a] *= weight
		}
		grad.SetValue(i, dValue*weight)
		sum += loss * weight
	}
	return sum
}

// loss returns that of one sample, whose probabilities are in the worker's prediction, and its derivatives.
func (w *lossWorker) loss(o *objective, s *Sample, entropy, value float32, dLogits []float32) (loss, dValue float32) {
	p := &w.prediction
	for a, prob := range p.Probs {
		dLogits[a] = o.entropyWeight * prob * (p.LogProbs[a] + entropy)
	}
	logRatio := p.LogProbs[s.Action] - s.LogProb
	ratio := exp(logRatio)
	p.Ratio, p.Gradient = float32(ratio), dLogits
	policy := o.policy(s, p)
	valueError := value - (s.Return-o.valueMean)/o.valueDeviation
	loss = policy + o.valueWeight*valueError*valueError/2 - o.entropyWeight*entropy
	if s.Fatal != 0 {
		fatal := fatalLoss(s.Fatal, o.fatalWeight, o.fatalMargin, p)
		loss, w.sums.fatal = loss+fatal, w.sums.fatal+float64(fatal)
	}

	w.sums.policy += float64(policy)
	w.sums.value += float64(valueError * valueError / 2)
	w.sums.entropy += float64(entropy)
	w.sums.kl += ratio - 1 - float64(logRatio)
	if p.Ratio < 1-o.clip || p.Ratio > 1+o.clip {
		w.sums.clipped++
	}
	return loss, o.valueWeight * valueError
}

// exp is quick for a small x, as nearly every log ratio is.
func exp(x float32) float64 {
	if square := x * x; square < 1./16 {
		return 1 + float64(x) + float64(square*(1./2+x*(1./6)+square*(1./24+x*(1./120)+square*(1./720))))
	}
	return math.Exp(float64(x))
}
