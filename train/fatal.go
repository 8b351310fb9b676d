package train

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

// This file has the loss against fatal moves, in which the simulator teaches. Rewards alone show that a move is fatal
// only when it is played, and the better the policy gets the more seldom that is.

const (
	// leastProbed, times the odds at which the loss levels off, is the least probability for which a move is tried.
	leastProbed = 0.3
	// valueDoubt, in deviations of the returns, keeps the value's own errors from making it fatal to give up a lost game.
	valueDoubt = 0.1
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

// fatalLoss is weight times softplus(margin + the log odds of making a fatal move). With the log probability in place of
// the odds, its gradient would vanish just where the policy is sure of a fatal move.
func fatalLoss(fatal uint64, weight float32, margin float64, p *Prediction) float32 {
	const least = 1e-30
	sums := [2]float32{least, least} // of the safe moves' probabilities, and of the fatal ones'
	for action, prob := range p.Probs {
		sums[fatal>>action&1] += prob
	}
	odds := float64(sums[1]) / float64(sums[0]) * math.Exp(margin)
	slope := weight * float32(odds/(1+odds))
	slopes := [2]float32{-slope / sums[0], slope / sums[1]}
	for action, prob := range p.Probs {
		p.Gradient[action] += slopes[fatal>>action&1] * prob
	}
	return weight * float32(math.Log1p(odds))
}

// A fatalFinder marks the moves after which, whatever the player does, the episode ends within a few more steps and
// with far less than the network expects. It needs no notion of death from the game: an ending that is a win, or one
// that no move avoids, is not marked.
type fatalFinder struct {
	network *nn.Network
	depth   int
	least   float32    // the probability from which a move is tried
	copies  []env.Game // one for each depth

	seat    int
	bar     float32 // an ending that pays less is fatal
	choices int
	actions []int
	rewards []float32
}

func newFatalFinder(spec env.Spec, network *nn.Network, depth int, margin float64) *fatalFinder {
	return &fatalFinder{
		network: network, depth: depth, least: float32(leastProbed * math.Exp(-margin)), copies: make([]env.Game, depth+1),
		choices: spec.Actions, actions: make([]int, spec.Seats), rewards: make([]float32, spec.Seats),
	}
}

func (f *fatalFinder) Label(decisions []Decision) {
	_, deviation := f.network.ValueScale()
	for _, d := range decisions {
		value := d.Sample.Value
		// A value below 0 may be mostly losses that an ending only brings forward, so there the bar is close to it.
		f.seat, f.bar = d.Seat, min(value/2, value*1.15)-valueDoubt*deviation
		var likely, unlikely uint64
		for action, p := range d.Probs {
			if p >= f.least {
				likely |= 1 << action
			} else if d.Sample.Legal[action] {
				unlikely |= 1 << action
			}
		}
		fatal := f.fatalAmong(d.Game, likely)
		if fatal == 0 {
			continue
		}
		// The loss raises the other moves, so now those have to be tried too.
		if fatal |= f.fatalAmong(d.Game, unlikely); fatal != likely|unlikely {
			d.Sample.Fatal = fatal
		}
	}
}

func (f *fatalFinder) fatalAmong(game env.Game, actions uint64) (fatal uint64) {
	for ; actions != 0; actions &= actions - 1 {
		if action := bits.TrailingZeros64(actions); f.isFatal(game, action, 0, 0) {
			fatal |= 1 << action
		}
	}
	return fatal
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
