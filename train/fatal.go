package train

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/dashgym/dashgym/env"
)

// This file has the loss against fatal moves, in which the simulator teaches. Rewards alone show that a move is fatal
// only when it is played, and the better the policy gets the more seldom that is.

const (
	// leastProbed is the least probability for which a move is tried. The loss has little to say below it.
	leastProbed = 0.002
	// fatalMargin is where the loss levels off: it hardly pushes a log probability below minus this.
	fatalMargin = 5
	// maxFatalActions is the number of bits in [Sample.Fatal].
	maxFatalActions = 64
)

func checkFatal(game env.Game) error {
	spec := game.Spec()
	_, canCopy := game.(env.Copier)
	_, takesTurns := game.(env.TurnTaker)
	switch {
	case !canCopy:
		return fmt.Errorf("fatal_weight needs a game that can be copied, and %s is no env.Copier", spec.Name)
	case spec.Seats > 1 && (!takesTurns || spec.TeamSize() > 1):
		return fmt.Errorf("fatal_weight needs a game in which one seat acts at a time, which %s is not", spec.Name)
	case spec.Actions > maxFatalActions:
		return fmt.Errorf("fatal_weight allows %d actions, and %s has %d", maxFatalActions, spec.Name, spec.Actions)
	}
	return nil
}

// fatalLoss is weight times softplus(log p + margin), summed over the fatal moves.
func fatalLoss(fatal uint64, weight float32, p *Prediction) (loss float32) {
	for ; fatal != 0; fatal &= fatal - 1 {
		action := bits.TrailingZeros64(fatal)
		odds := math.Exp(float64(p.LogProbs[action] + fatalMargin))
		loss += weight * float32(math.Log1p(odds))
		p.AddLogProbGradient(action, weight*float32(odds/(1+odds)))
	}
	return loss
}

// A fatalFinder marks the moves after which, whatever the player does, the episode ends within a few more steps and
// with far less than the network expects. It needs no notion of death from the game: an ending that is a win, or one
// that no move avoids, is not marked.
type fatalFinder struct {
	depth  int
	copies []env.Game // one for each depth

	seat    int
	bar     float32 // an ending that pays less is fatal
	choices int
	actions []int
	rewards []float32
}

func newFatalFinder(spec env.Spec, depth int) *fatalFinder {
	return &fatalFinder{
		depth: depth, copies: make([]env.Game, depth+1),
		choices: spec.Actions, actions: make([]int, spec.Seats), rewards: make([]float32, spec.Seats),
	}
}

func (f *fatalFinder) Label(decisions []Decision) {
	for _, d := range decisions {
		value := d.Sample.Value
		f.seat, f.bar = d.Seat, min(value/2, value*2)
		var probed, fatal uint64
		for action, p := range d.Probs {
			if p < leastProbed {
				continue
			}
			if probed |= 1 << action; f.isFatal(d.Game, action, 0, 0) {
				fatal |= 1 << action
			}
		}
		if fatal != 0 && (fatal != probed || f.canEscape(d, probed)) {
			d.Sample.Fatal = fatal
		}
	}
}

// canEscape tries the legal moves that were too unlikely to be probed.
func (f *fatalFinder) canEscape(d Decision, probed uint64) bool {
	for action, legal := range d.Sample.Legal {
		if legal && probed&(1<<action) == 0 && !f.isFatal(d.Game, action, 0, 0) {
			return true
		}
	}
	return false
}

// isFatal plays a move on a copy, depth steps after the decision, when the player has been paid so much since.
func (f *fatalFinder) isFatal(game env.Game, action, depth int, paid float32) bool {
	game = game.(env.Copier).CopyTo(f.copies[depth])
	f.copies[depth] = game
	for seat := range f.actions {
		f.actions[seat] = action
	}
	status := game.Step(f.actions, f.rewards)
	paid += f.rewards[f.seat]
	if status != env.Running || depth == f.depth {
		return status == env.Terminated && paid < f.bar
	}
	// The player needs one move that saves it, and an opponent one that does not. Moves that are not legal are
	// harmless, and trying them is cheaper than an observation.
	own := env.Acting(game, f.seat)
	for i := range f.choices {
		if f.isFatal(game, (action+i)%f.choices, depth+1, paid) != own {
			return !own
		}
	}
	return own
}
