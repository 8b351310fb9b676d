package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	_ "github.com/dashgym/dashgym/agents/scripted" // the baselines
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/train"
)

const (
	defaultBudget = 20.0 // seconds
	maxBudget     = 86400
	// thinkingShare of each step's time goes to a search in real time. The rest is a margin for a busy machine.
	thinkingShare = 0.5
)

// agentFlags say how an agent plays.
type agentFlags struct {
	moves  string
	search bool
	budget float64
	nodes  int64
	stop   <-chan struct{} // ends a search
	flags  *pflag.FlagSet
}

func (f *agentFlags) addMoves(flags *pflag.FlagSet) {
	f.flags, f.budget = flags, defaultBudget
	flags.StringVar(&f.moves, "moves", "sampled", "how a policy picks its moves: sampled or likeliest")
}

func (f *agentFlags) add(flags *pflag.FlagSet) {
	f.addMoves(flags)
	flags.BoolVar(&f.search, "search", false, "plan ahead on copies of the game")
	flags.Float64Var(&f.budget, "budget", defaultBudget, "the most `seconds` that a search or a solver thinks on a level")
}

func (f *agentFlags) check() error {
	switch modes := []string{"sampled", "likeliest"}; {
	case !slices.Contains(modes, f.moves):
		return usage(suggest.Unknown("--moves", f.moves, modes))
	case !(f.budget > 0 && f.budget <= maxBudget):
		return usagef("--budget is %v: want seconds above 0, up to %d", f.budget, maxBudget)
	case f.flags.Changed("nodes") && f.nodes < 1:
		return usagef("--nodes is %d: want at least 1", f.nodes)
	}
	return nil
}

// checkBudget refuses a budget that nothing among the agents would use.
func (f *agentFlags) checkBudget(game string, names ...string) error {
	contest := contests[game]
	timed := contest.timed && slices.ContainsFunc(names, func(name string) bool { return contest.namesBot(game, name) })
	if !f.search && (f.flags.Changed("budget") && !timed || f.flags.Changed("nodes")) {
		return usagef("--budget and --nodes limit a search: add --search")
	}
	return nil
}

func (f *agentFlags) likeliest() bool { return f.moves == "likeliest" }
func (f *agentFlags) thinking() time.Duration {
	return max(1, time.Duration(f.budget*float64(time.Second)))
}

// open returns the named agent, and says what kind it is. stepTime is 0 unless it is to play in real time.
func (f *agentFlags) open(name string, game env.Definition, settings env.Settings, stepTime time.Duration) (
	agent agents.Agent, method string, err error,
) {
	if baseline, ok := agents.Baselines(game.Name)[name]; ok {
		if !f.search {
			return baseline, "baseline", nil
		}
		agent, err = f.searcher(game, settings, nil, baseline, stepTime)
		return agent, "search alone", err
	}
	c, err := openCheckpoint(name, game, settings)
	if err != nil {
		return nil, "", err
	}
	policy := agents.Policy{Network: c.Network, Likeliest: f.likeliest()}
	if !f.search {
		return policy, "policy alone, " + f.moves + " moves", nil
	}
	agent, err = f.searcher(game, settings, c, policy, stepTime)
	return agent, "search with the network", err
}

// checkBot refuses the flags that a contest bot cannot obey.
func (f *agentFlags) checkBot(name string) error {
	if f.search {
		return usagef("%s is a bot, which plays in its own way: leave out --search", name)
	}
	return nil
}

// openBot is open for games with no clock, where the name may also be that of a bot in the contest's own form.
func (f *agentFlags) openBot(name string, game env.Definition, settings env.Settings) (eval.Bot, string, error) {
	contest := contests[game.Name]
	if !contest.namesBot(game.Name, name) {
		agent, method, err := f.open(name, game, settings, 0)
		return eval.Resident(agent), method, err
	}
	if err := f.checkBot(name); err != nil {
		return nil, "", err
	}
	var thinking time.Duration
	if f.flags.Changed("budget") {
		thinking = f.thinking()
	}
	bot, err := contest.bot(name, thinking)
	return bot, "bot", err
}

func (f *agentFlags) searcher(game env.Definition, settings env.Settings, c *checkpoints.Checkpoint, fallback agents.Agent, stepTime time.Duration) (
	agents.Agent, error,
) {
	agent := search.Agent{Fallback: fallback, Budget: search.Budget{Time: f.thinking(), Nodes: f.nodes, Stop: f.stop}}
	if stepTime > 0 {
		agent.Budget.Slice = time.Duration(thinkingShare * float64(stepTime))
	} else if f.nodes > 0 && !f.flags.Changed("budget") {
		agent.Budget.Time = 0
	}
	var network *nn.Network
	if c != nil {
		network = c.Network
	}
	contest := contests[game.Name]
	if contest.afterPlan != nil {
		agent.Fallback = contest.afterPlan
	}
	instance, err := game.New(settings)
	_, canCopy := instance.(env.Copier)
	switch {
	case err != nil:
		return nil, err
	case contest.strategy != nil:
		agent.Strategy = contest.strategy(network)
	case !canCopy || instance.Spec().Seats > 1:
		return nil, usagef("%s has no search", game.Name)
	case network == nil:
		return nil, usagef("the search of %s needs a checkpoint to guide it", game.Name)
	default:
		agent.Strategy = search.Widening(network, train.DefaultConfig(game).Gamma)
	}
	return agent, nil
}

// openCheckpoint opens a checkpoint that can play the game.
func openCheckpoint(name string, game env.Definition, settings env.Settings) (*checkpoints.Checkpoint, error) {
	instance, err := game.New(settings)
	if err != nil {
		return nil, usage(err)
	}
	names := append(slices.Sorted(maps.Keys(agents.Baselines(game.Name))), checkpoints.PretrainedName)
	if _, err := os.Stat(name); err != nil && !slices.Contains(names, name) && !strings.ContainsAny(name, `./\`) {
		return nil, usagef("%w; a checkpoint file or a run directory would also do", suggest.Unknown("agent", name, names))
	}
	if _, isBaseline := agents.Baselines(game.Name)[name]; isBaseline {
		return nil, usagef("%s is a baseline, and a checkpoint is needed here", name)
	}
	c, err := checkpoints.Open(name, game.Name)
	if err != nil {
		return nil, err
	}
	if err := c.Fits(instance.Spec()); err != nil {
		if trained := trainedSettings(c); c.Info.Game == game.Name && len(trained) > 0 {
			text, _ := json.Marshal(trained) // strings always can be
			err = fmt.Errorf("%w; give --set the settings that it was trained with: %s", err, text)
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return c, nil
}

// usualOpponent is the one that training validates against.
func usualOpponent(game env.Definition) string {
	return append(train.DefaultConfig(game).Opponents, "random")[0]
}

// trainedSettings returns the game's settings in the run that made a checkpoint, as far as it tells.
func trainedSettings(c *checkpoints.Checkpoint) env.Settings {
	var run struct{ Set env.Settings }
	_ = json.Unmarshal(c.Info.Settings, &run) // one that was made elsewhere may have none
	return run.Set
}
