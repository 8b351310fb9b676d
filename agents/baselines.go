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
// Its players must be deterministic, as [NewDice] lets them be, or runs that meet them will not resume exactly.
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
		return &randomPlayer{game: game, seat: seat, seen: env.NewObservation(game.Spec()), dice: NewDice(game, seat)}
	})
}

type randomPlayer struct {
	game    env.Game
	seat    int
	seen    env.Observation
	dice    Dice
	choices []int
	stuck   bool
}

func (p *randomPlayer) Act() int {
	p.seen.Read(p.game, p.seat)
	p.choices = p.choices[:0]
	for action, legal := range p.seen.Legal {
		if legal {
			p.choices = append(p.choices, action)
		}
	}
	if len(p.choices) == 0 {
		p.stuck = true
		return 0
	}
	return p.choices[int(p.dice.rollFor(p.game, p.seat, p.seen.Features)*float64(len(p.choices)))]
}

// Probabilities implements [Mixer].
func (p *randomPlayer) Probabilities() []float32 {
	probs := make([]float32, len(p.seen.Legal))
	for _, action := range p.choices {
		probs[action] = 1 / float32(len(p.choices))
	}
	return probs
}

// Stuck reports whether the player has had to act with no legal action. Evaluation warns of that.
func (p *randomPlayer) Stuck() bool { return p.stuck }
