// Package scripted holds the baselines: agents that are written, not trained. Each game's are in a file of its own.
package scripted

import (
	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
)

// Random plays any game by picking evenly among the legal actions.
func Random() agents.Agent {
	return agents.AgentFunc(func(game env.Game, seat int) agents.Player {
		seen := env.NewObservation(game.Spec())
		var dice agents.Dice
		var choices []int
		return agents.PlayerFunc(func() int {
			seen.Read(game, seat)
			choices = choices[:0]
			for action, legal := range seen.Legal {
				if legal {
					choices = append(choices, action)
				}
			}
			return choices[int(dice.Roll(seen.Features)*float64(len(choices)))]
		})
	})
}
