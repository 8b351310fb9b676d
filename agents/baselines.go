package agents

import (
	"maps"
	"sync"

	"github.com/dashgym/dashgym/env"
)

var registry = struct {
	sync.RWMutex
	byGame map[string]map[string]Agent
}{byGame: map[string]map[string]Agent{}}

// Register gives a game a baseline that commands and leagues know by its name. It is meant for init functions.
// Its players must be deterministic, as [Dice] let them be, or runs that meet them will not resume exactly.
func Register(game, name string, agent Agent) {
	registry.Lock()
	defer registry.Unlock()
	if registry.byGame[game] == nil {
		registry.byGame[game] = map[string]Agent{}
	}
	registry.byGame[game][name] = agent
}

// Baselines returns a game's baselines by name. Every game has "random".
func Baselines(game string) map[string]Agent {
	registry.RLock()
	defer registry.RUnlock()
	all := map[string]Agent{"random": Random()}
	maps.Copy(all, registry.byGame[game])
	return all
}

// Random plays any game by picking evenly among the legal actions.
func Random() Agent {
	return AgentFunc(func(game env.Game, seat int) Player {
		seen := env.NewObservation(game.Spec())
		var dice Dice
		var choices []int
		return PlayerFunc(func() int {
			seen.Read(game, seat)
			choices = choices[:0]
			for action, legal := range seen.Legal {
				if legal {
					choices = append(choices, action)
				}
			}
			return choices[int(dice.rollFor(game, seat, seen.Features)*float64(len(choices)))]
		})
	})
}
