package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/cli/internal/bench"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
)

// A contest is what the commands know of a game beyond its [env.Definition]. Every field may be left out.
type contest struct {
	// strategy is the game's own way to search. The network may be nil.
	strategy func(*nn.Network) func(*search.Plan) search.Strategy
	// afterPlan plays on when a search's plan has run out, in place of the agent that was named.
	afterPlan agents.Agent

	// isBot reports whether an agent's name is that of a bot in the contest's own form.
	isBot func(name string) bool
	// bot opens such a bot, unless the game is played in real time.
	// Its thinking time is 0 for the contest's own.
	bot func(name string, thinking time.Duration) (eval.Bot, error)
	// timed is true if --budget may set that time.
	timed bool
	// botSettings are those that a game with such a bot in it has to have.
	botSettings env.Settings
	// realtime puts such a bot, or else the agent, on the contest's clock.
	realtime func(entry realtimeEntry) (eval.Contestant, error)
	// stepTime is the time between the steps of a game in real time.
	stepTime time.Duration

	// export makes a bot. With thinking above 0 it searches for that long on a level.
	export func(c *checkpoints.Checkpoint, likeliest bool, thinking time.Duration) ([]byte, error)
	// serve plays as an exported executable, in a contest whose bots are those.
	serve func(ctx context.Context, bot exported) error
	// exportThinking is an exported search's time for a level, unless the user gives another.
	exportThinking time.Duration

	play  func() *cobra.Command
	bench func(context.Context) (bench.Comparison, error)
}

type realtimeEntry struct {
	name     string
	agent    agents.Agent // nil if name is a bot
	settings env.Settings
	virtual  bool
	node     string
}

func (c contest) namesBot(game, name string) bool {
	return c.isBot != nil && agents.Baselines(game)[name] == nil && name != checkpoints.PretrainedName && c.isBot(name)
}

// suitBots adds to the settings those that any bot among the names needs.
func suitBots(game string, settings env.Settings, names ...string) error {
	c := contests[game]
	if !slices.ContainsFunc(names, func(name string) bool { return c.namesBot(game, name) }) {
		return nil
	}
	for key, needed := range c.botSettings {
		if settings[key] = cmp.Or(settings[key], needed); settings[key] != needed {
			return usagef("with a contest bot in the game, %s has to be %s", key, needed)
		}
	}
	return nil
}

// contests is filled by each game's file.
var contests = map[string]contest{}
