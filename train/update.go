package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
)

// An Update is one round of learning, as an [Algorithm] sees it.
type Update struct {
	// Samples are the rollout's decisions. Each seat's are together, in the order in which they were made.
	// They hold only until the next rollout.
	Samples []*Sample
	Network *nn.Network
	Steps   int64   // that the run had made before the rollout
	Done    float64 // the share of the budget that was spent then, for schedules
	Metrics Metrics // logged after the update; an algorithm may add its own

	learner    *learner
	regularise func([]*Sample, Loss) Loss // nil unless the run is regularised self-play
}

// A Loss is the policy's part of a sample's loss. It adds its derivatives to the prediction's Gradient.
// Several goroutines call it at once.
type Loss func(s *Sample, p *Prediction) float32

// A Prediction is what the network makes of a sample now, part of the way through an update.
type Prediction struct {
	Probs    []float32 // 0 for actions that are not legal
	LogProbs []float32 // meaningless for those
	Ratio    float32   // of the probability of the sample's action to what it was when it was chosen
	Gradient []float32 // of the loss with respect to the logits
}

// AddLogProbGradient adds the gradient of weight times the action's log probability.
func (p *Prediction) AddLogProbGradient(action int, weight float32) {
	for a, prob := range p.Probs {
		p.Gradient[a] -= weight * prob
	}
	p.Gradient[action] += weight
}

// Descend trains the network on the samples, in the epochs and minibatches of the run's settings. To the loss it adds
// the value's squared error from each sample's Return, the entropy bonus, and the terms of regularised self-play.
func (u *Update) Descend(samples []*Sample, loss Loss) error {
	if u.regularise != nil {
		loss = u.regularise(samples, loss)
	}
	return u.learner.descend(samples, loss, u.Done, u.Metrics)
}

// leastToCentre is the fewest samples whose mean advantage is taken off. One sample would be left with nothing.
const leastToCentre = 4

// NormaliseAdvantages gives the samples' advantages a mean of 0 and a deviation of 1, and returns the deviation that
// they had.
func (u *Update) NormaliseAdvantages() (deviation float32) {
	_, unit := u.Network.ValueScale()
	mean, deviation := float32(0), unit
	if len(u.Samples) >= leastToCentre {
		m := momentsAbout(u.Samples[0].Advantage)
		for _, s := range u.Samples {
			m = m.with(s.Advantage)
		}
		mean, deviation = float32(m.mean()), float32(math.Sqrt(m.variance())+1e-8*float64(unit))
	}
	for _, s := range u.Samples {
		s.Advantage = (s.Advantage - mean) / deviation
	}
	return deviation
}

// moments add up some figures, for their mean and variance. They are measured from an origin that is one of them, so
// that a large mean does not swamp a small variance.
type moments struct{ origin, count, sum, squares float64 }

func momentsAbout(origin float32) moments { return moments{origin: float64(origin)} }

func (m moments) with(figure float32) moments {
	x := float64(figure) - m.origin
	return moments{m.origin, m.count + 1, m.sum + x, m.squares + x*x}
}

func (m moments) mean() float64 { return m.origin + m.sum/m.count }

func (m moments) variance() float64 { return max(0, m.squares/m.count-m.sum/m.count*m.sum/m.count) }
