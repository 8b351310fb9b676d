package train

import (
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/env"
)

const (
	// leastSearched is the least probability for which an action is searched. It is low so that the search can find
	// moves that the policy has all but ruled out.
	leastSearched = 0.001
	// onwardFloor prunes harder after the first action, where the point is to value it and not to explore.
	onwardFloor = 0.1
)

// An expert is the search of expert iteration (Anthony et al., 2017). It looks ahead from states that the policy has
// reached, guided by the network that it is teaching.
type expert struct {
	config *Config
	guide  search.Guide
	beam   search.Beam
}

func newExpert(config *Config, network *nn.Network) *expert {
	return &expert{config: config, guide: search.NetworkGuide(network, config.Gamma, onwardFloor)}
}

// A label is what the search has found in one state.
type label struct {
	probs []float32 // the policy's, until improve makes them the target
	gains []float32 // how much more each action is worth than the policy's mix of them
}

func (e *expert) label(game env.Game, policy []float32) *label {
	l := &label{probs: slices.Clone(policy), gains: make([]float32, len(policy))}
	var expected, searched float32
	for action, p := range policy {
		if p >= leastSearched {
			l.gains[action] = float32(e.worth(game, action))
			expected, searched = expected+p*l.gains[action], searched+p
		}
	}
	for action, p := range policy {
		if p >= leastSearched {
			l.gains[action] -= expected / searched
		}
	}
	return l
}

// improve moves probability to each action in proportion to its gain. Taking the best action, or a softmax of the
// gains, wrecks the policy: nearly everywhere several actions are about as good, so the value's errors decide, and only
// in a linear rule do those cancel out.
func (l *label) improve(temperature float32) {
	var sum float32
	for action, gain := range l.gains {
		l.probs[action] *= max(0, 1+gain/temperature)
		sum += l.probs[action]
	}
	for action := range l.probs {
		l.probs[action] /= sum
	}
}

// worth is that of the best line that the search finds after the action.
func (e *expert) worth(game env.Game, action int) float64 {
	guide := func(parent, node *search.Node) bool {
		if parent == nil {
			node.Actions = append(node.Actions, action)
			return true
		}
		return e.guide(parent, node)
	}
	e.beam.Start(game, guide, e.config.SearchWidth, e.config.SearchDepth)
	for !e.beam.Done() {
		e.beam.Advance()
	}
	_, worth := e.beam.Worthiest()
	return worth
}

// expertLoss is the cross-entropy with the improved labels, scaled so that the labelled samples count as all.
// The value learns from every sample, as in PPO.
func expertLoss(samples []sample, config *Config) policyLoss {
	_, deviation := advantageSpread(samples)
	for i := range samples {
		if l := samples[i].label; l != nil {
			l.improve(float32(config.LabelTemperature) * deviation)
		}
	}
	weight := float32(config.LabelTemperature / config.LabelShare)
	return func(s *sample, probs, logProbs, dLogits []float32, _ *lossSums) (loss float32) {
		if s.label == nil {
			return 0
		}
		for action, target := range s.label.probs {
			loss -= weight * target * logProbs[action]
			dLogits[action] += weight * (probs[action] - target)
		}
		return loss
	}
}
