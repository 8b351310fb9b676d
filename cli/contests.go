package cli

import (
	"context"
	"io"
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

	// isBot reports whether an agent's name is that of a bot in the contest's own form.
	isBot func(name string) bool
	// bot opens such a bot, unless the game is played in real time.
	bot func(name string, options botOptions) (eval.Bot, error)
	// realtime puts such a bot, or else the agent, on the contest's clock.
	realtime func(entry realtimeEntry) (eval.Contestant, error)
	// stepTime is the time between the steps of a game in real time.
	stepTime time.Duration

	// export makes a bot. With thinking above 0 it searches for that long on a level.
	export func(c *checkpoints.Checkpoint, likeliest bool, thinking time.Duration) ([]byte, error)
	// serve plays as an exported executable, in a contest whose bots are those.
	serve func(ctx context.Context, bot exported) error
	play  func() *cobra.Command
	bench func(context.Context) (bench.Comparison, error)
}

type botOptions struct {
	thinking time.Duration // 0 for the contest's own limit
	log      io.Writer     // for what bots print; may be nil
}

type realtimeEntry struct {
	name     string
	agent    agents.Agent // nil if name is a bot
	settings env.Settings
	virtual  bool
	node     string
}

// contests is filled by each game's file.
var contests = map[string]contest{}
