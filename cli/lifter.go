package cli

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/agents/search/liftplan"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/lifter"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/lifterbot"
)

func init() {
	contests[lifter.Name] = contest{
		strategy: liftplan.Strategy,
		afterPlan: agents.AgentFunc(func(env.Game, int) agents.Player {
			return agents.Follow(nil, int(lifter.Abort))
		}),
		isBot: isProgram,
		bot: func(name string, thinking time.Duration) (eval.Bot, error) {
			return lifterbot.Open(name, cmp.Or(thinking, lifterbot.ContestTime))
		},
		timed:          true,
		serve:          serveLifter,
		exportThinking: lifterbot.ContestTime - 5*time.Second,
		play:           playLifterCommand,
	}
}

func serveLifter(ctx context.Context, bot exported) error {
	var agent agents.Agent = bot.policy
	if bot.thinking > 0 {
		agent = search.Agent{Strategy: liftplan.Strategy(bot.policy.Network), Budget: search.Budget{Time: bot.thinking}}
	}
	return lifterbot.Serve(ctx, agent, &contextReader{ctx, os.Stdin}, os.Stdout)
}
