package agents

import (
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

// A Policy plays by a network alone: one forward pass for each decision, with no lookahead.
type Policy struct {
	Network   *nn.Network
	Likeliest bool // play the most likely action instead of sampling one
}

// Join implements [Agent].
func (p Policy) Join(game env.Game, seat int) Player { return p.Advise(game, seat) }

// Advise is Join for a bot that does not have the whole game, only what its protocol shows.
func (p Policy) Advise(game env.Observer, seat int) Player {
	evaluator := nn.NewEvaluator(p.Network)
	seen := env.NewObservation(game.Spec())
	probs := make([]float32, len(seen.Legal))
	var dice Dice
	return PlayerFunc(func() int {
		seen.Features = game.Observe(seat, seen.Features, seen.Legal)
		nn.Softmax(probs, evaluator.Forward([][]env.Feature{seen.Features}).Logits(0), seen.Legal)
		if p.Likeliest {
			return max(0, slices.Index(probs, slices.Max(probs)))
		}
		return nn.Sample(probs, dice.rollFor(game, seat, seen.Features))
	})
}
