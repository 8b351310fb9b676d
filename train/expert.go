package train

import (
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/env"
)

const (
	// labelWeight is how far a label moves from the policy towards the search's action. Many actions are about as good
	// as the one that the search happens on, so a label that was all that action would be mostly noise.
	labelWeight = 0.5
	// expertFloor is low so that the search can find moves that the policy has all but ruled out.
	expertFloor = 0.01
)

// An expert is the search of expert iteration (Anthony et al., 2017). It looks ahead from states that the policy has
// reached, guided by the network that it is teaching.
type expert struct {
	config *Config
	guide  search.Guide
	beam   search.Beam
}

func newExpert(config *Config, network *nn.Network) *expert {
	return &expert{config: config, guide: search.NetworkGuide(network, config.Gamma, expertFloor)}
}

// label returns improved probabilities for the actions in the game's state.
func (e *expert) label(game env.Game, policy []float32) []float32 {
	e.beam.Start(game, e.guide, e.config.SearchWidth, e.config.SearchDepth)
	for !e.beam.Done() {
		e.beam.Advance()
	}
	line := e.beam.Worthiest()
	if len(line) == 0 {
		return nil
	}
	label := slices.Clone(policy)
	for action := range label {
		label[action] *= 1 - labelWeight
	}
	label[line[0]] += labelWeight
	return label
}

// expertLoss is the cross-entropy with the labels, scaled up so that the labelled share of the samples counts as all.
// The value learns from every sample, as in PPO.
func expertLoss(share float32) policyLoss {
	return func(s *sample, probs, logProbs, dLogits []float32, _ *lossSums) (loss float32) {
		for action, target := range s.label {
			if s.legal[action] {
				loss -= target * logProbs[action] / share
				dLogits[action] += (probs[action] - target) / share
			}
		}
		return loss
	}
}
