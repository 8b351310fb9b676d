// Package teacher labels a learner's decisions with the moves of an agent, of a contest bot or of recorded games.
package teacher

import (
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// takeover is the chance, at each of the learner's own steps, that a search starts to play for it. A search plans far
// ahead, and would waste most of that if it were asked anew at every step.
const takeover = 1. / 64

// A Source is whatever teaches.
type Source interface {
	// NewLabeller returns a labeller for one goroutine.
	NewLabeller() rollout.Labeller
}

// Config names a teacher.
type Config struct {
	Name     string
	Settings env.Settings
	Share    float64 // of the episodes that the teacher plays; the learner plays the others
	Seed     uint64

	Search   bool
	Strategy string
	Nodes    int64
}

// Open opens anything that eval takes as an agent.
func Open(game env.Definition, config Config) (Source, error) {
	c := contest.Of(game)
	options := contest.Options{Settings: config.Settings, Search: config.Search, Strategy: config.Strategy}
	if config.Search {
		options.Nodes = max(1, config.Nodes)
	}
	entrant, err := c.Open(config.Name, options)
	if err != nil {
		return nil, fmt.Errorf("the teacher: %w", err)
	}
	if entrant.Agent == nil {
		return openBot(c, entrant, options)
	}
	return &agent{config, entrant.Agent}, nil
}

type agent struct {
	Config
	agents.Agent
}

func (a *agent) NewLabeller() rollout.Labeller {
	return &adviser{agent: a, players: map[place]agents.Player{}}
}

// An adviser keeps a player of the teacher in each seat. None outlasts a rollout, so a saved run has none to keep.
type adviser struct {
	*agent
	rollout int64
	players map[place]agents.Player
}

type place struct {
	episode uint64
	seat    int
}

func (a *adviser) Label(decisions []rollout.Decision) {
	for _, d := range decisions {
		if d.Rollout != a.rollout {
			a.rollout = d.Rollout
			clear(a.players)
		}
		here, plays := place{d.Episode, d.Seat}, hashrand.Float64(a.Seed, rollout.ForTeacher, d.Episode) < a.Share
		player := a.players[here]
		if player == nil {
			if a.Search && !plays && hashrand.Float64(d.Random) >= takeover {
				continue
			}
			player = agents.Join(a.Agent, d.Game, d.Seat, d.Random)
			a.players[here] = player
		}
		move := player.Act()
		action, known := actionFor(d, move)
		mixer, mixes := player.(agents.Mixer)
		if known && mixes && !a.Search && len(mixer.Probabilities()) == len(d.Probs) {
			label(d, amongLegal(mixer.Probabilities(), d.Sample.Legal))
		} else if known {
			label(d, certain(action, len(d.Probs)))
		}
		if known && (plays || a.Search) {
			d.Sample.Action = action
		}
		if !mixes && (!known || d.Sample.Action != action) { // it may be following a plan, which no longer holds
			delete(a.players, here)
		}
	}
}

// actionFor returns the legal action of the network that stands for a move, if there is one.
func actionFor(d rollout.Decision, move int) (action int, known bool) {
	legal := d.Sample.Legal
	if translator, ok := d.Game.(env.Translator); ok && move >= len(legal) {
		move = translator.Translate(d.Seat, move, legal)
	}
	return move, move >= 0 && move < len(legal) && legal[move]
}

// amongLegal leaves out the actions that only a teacher in another version of the game may take.
func amongLegal(probs []float32, legal []bool) []float32 {
	kept, lost := slices.Clone(probs), float32(0)
	for action, p := range probs {
		if !legal[action] {
			kept[action], lost = 0, lost+p
		}
	}
	for action := range kept {
		kept[action] /= max(1-lost, 1e-6)
	}
	return kept
}

func certain(action, actions int) []float32 {
	probs := make([]float32, actions)
	probs[action] = 1
	return probs
}

func label(d rollout.Decision, probs []float32) {
	d.Sample.Label, d.Sample.Agreement = probs, d.Probs[slices.Index(probs, slices.Max(probs))]
}
