package train

import (
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/env"
)

func init() { Register("expert", newExpert) }

const (
	// leastSearched is the least probability for which an action is searched. It is low so that the search can find
	// moves that the policy has all but ruled out.
	leastSearched = 0.001
	// onwardFloor prunes harder after the first action, where the point is to value it and not to explore.
	onwardFloor = 0.1
)

// expert is expert iteration (Anthony et al., 2017). A search looks ahead from states that the policy has reached,
// guided by the network that it is teaching. The value learns from every sample, as in PPO.
//
// A label is the policy's probabilities, and then each action's gain: how much more it is worth than the policy's mix.
type expert struct{ config Config }

func newExpert(config Config, game env.Game) (Algorithm, error) {
	if _, canCopy := game.(env.Copier); !canCopy || game.Spec().Seats > 1 {
		return nil, fmt.Errorf("%s cannot be searched, which expert iteration needs", config.Game)
	}
	if _, hasChance := game.(env.Redrawer); hasChance {
		return nil, fmt.Errorf("%s has chance, which the beam search of expert iteration would foresee: use alphazero", config.Game)
	}
	if config.Memory > 0 {
		return nil, errors.New("expert iteration does not train networks with memory: use ppo")
	}
	return &expert{config}, nil
}

func (e *expert) Learn(update *Update) error {
	deviation := update.NormaliseAdvantages()
	for _, s := range update.Samples {
		if s.Label != nil {
			improve(s.Label[:len(s.Legal)], s.Label[len(s.Legal):], float32(e.config.LabelTemperature)*deviation)
		}
	}
	return update.Descend(update.Samples, e.loss)
}

// improve moves probability to each action in proportion to its gain. Taking the best action, or a softmax of the
// gains, wrecks the policy: nearly everywhere several actions are about as good, so the value's errors decide, and only
// in a linear rule do those cancel out.
func improve(probs, gains []float32, temperature float32) {
	var sum float32
	for action, gain := range gains {
		probs[action] *= max(0, 1+gain/temperature)
		sum += probs[action]
	}
	for action := range probs {
		probs[action] /= sum
	}
}

// loss is the cross-entropy with the improved labels, scaled so that the labelled samples count as all.
func (e *expert) loss(s *Sample, p *Prediction) (loss float32) {
	if s.Label == nil {
		return 0
	}
	weight := float32(e.config.LabelTemperature / e.config.LabelShare)
	for action, target := range s.Label[:len(s.Legal)] {
		loss -= weight * target * p.LogProbs[action]
		p.Gradient[action] += weight * (p.Probs[action] - target)
	}
	return loss
}

func (e *expert) NewLabeller(network *nn.Network) Labeller {
	return &expertSearch{config: &e.config, guide: search.NetworkGuide(network, e.config.Gamma, onwardFloor)}
}

type expertSearch struct {
	config *Config
	guide  search.Guide
	beam   search.Beam
}

func (e *expertSearch) Label(decisions []Decision) {
	for _, d := range decisions {
		if float64(d.Random>>11)/(1<<53) < e.config.LabelShare {
			d.Sample.Label = e.label(d.Game, d.Probs)
		}
	}
}

func (e *expertSearch) label(game env.Game, policy []float32) []float32 {
	label := make([]float32, 2*len(policy))
	gains := label[copy(label, policy):]
	var expected, searched float32
	for action, p := range policy {
		if p >= leastSearched {
			gains[action] = float32(e.worth(game, action))
			expected, searched = expected+p*gains[action], searched+p
		}
	}
	for action, p := range policy {
		if p >= leastSearched {
			gains[action] -= expected / searched
		}
	}
	return label
}

// worth is that of the best line that the search finds after the action.
func (e *expertSearch) worth(game env.Game, action int) float64 {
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
