// Package chance tells states apart by what players see of them, and finds chance that a game has not declared.
package chance

import (
	"errors"
	"math"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// Digest mixes an observation into a hash. The order of the features does not count.
func Digest(hash uint64, seen *env.Observation) uint64 {
	const odd = 0x9e3779b97f4a7c15
	var features uint64
	for _, feature := range seen.Features {
		x := (uint64(feature) + 1) * odd
		features += (x ^ x>>29) * odd
	}
	hash = hashrand.Uint64(hash, features)
	mix := func(x uint32) { hash = (hash ^ hash>>32 ^ uint64(x)) * odd }
	for action, legal := range seen.Legal {
		if legal {
			mix(uint32(action))
		}
	}
	for _, code := range seen.Cells {
		mix(uint32(code))
	}
	for _, numbers := range [...][]float32{seen.Values, seen.Channels} {
		for _, x := range numbers {
			mix(math.Float32bits(x))
		}
	}
	return hash
}

// ErrUndeclared is what [Check] finds.
var ErrUndeclared = errors.New("two levels that looked alike went differently after the same moves, so its copies give away " +
	"chance or something hidden: make it an env.Redrawer, which draws those afresh (or, if they differ in what all may know, put that in its Key)")

// Check plays the start of a few levels of an [env.Copier], and returns [ErrUndeclared] if two of them have the same key
// and show every seat the same, and then go differently. A game that is an [env.Redrawer] may do that.
func Check(game env.Game) error {
	if _, declared := game.(env.Redrawer); declared {
		return nil
	}
	const levels, steps = 12, 24
	spec := game.Spec()
	spec.Inputs = spec.Offered()
	seen, actions, rewards := env.NewObservation(spec), make([]int, spec.Seats), make([]float32, spec.Seats)
	look := func(history uint64) uint64 {
		for seat := range actions {
			seen.See(game, seat)
			history = Digest(history, &seen)
			actions[seat] = Pick(seen.Legal, history)
		}
		return history
	}
	followers := map[uint64]uint64{}
	for seed := range uint64(levels) {
		if game.Reset(env.Level{Seed: seed}) != nil {
			continue // whoever plays that level will report it
		}
		history := look(0)
		for step, status := 0, env.Running; step < steps && status == env.Running; step++ {
			state := hashrand.Uint64(history, game.(env.Copier).Key())
			status = game.Step(actions, rewards)
			history = Digest(look(state+uint64(status)), &env.Observation{Values: rewards})
			if before, ok := followers[state]; ok && before != history {
				return ErrUndeclared
			}
			followers[state] = history
		}
	}
	return nil
}

// Pick returns the legal action that the random bits choose, each as often as another, or 0 if there is none.
func Pick(legal []bool, random uint64) int {
	var count uint64
	for _, ok := range legal {
		if ok {
			count++
		}
	}
	skip := random >> 32 * count >> 32
	for action, ok := range legal {
		if ok && skip == 0 {
			return action
		} else if ok {
			skip--
		}
	}
	return 0
}
