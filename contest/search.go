package contest

import (
	"cmp"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/internal/usage"
)

// The values of [Options.Strategy].
const (
	Own     = "own"     // the game's hand-written [Contest.Strategy]
	Learned = "learned" // nothing but the network and the game contract
)

// DefaultThinking is a search's time for a level, if neither a time nor a number of nodes is given.
const DefaultThinking = 20 * time.Second

// thinkingShare of each step's time goes to a search in real time. The rest is a margin for a busy machine.
const thinkingShare = 0.5

// searcher returns an agent that searches, and its method. The checkpoint is nil if the fallback is a baseline.
func (c Contest) searcher(checkpoint *checkpoints.Checkpoint, fallback agents.Agent, options Options) (agents.Agent, string, error) {
	instance, err := c.Game.Make(options.Settings)
	if err != nil {
		return nil, "", usage.Wrap(err)
	}
	if c.AfterPlan != nil {
		fallback = c.AfterPlan
	}
	agent, method := search.Agent{Fallback: fallback, Budget: c.budget(options)}, "search alone"
	var network *nn.Network
	if checkpoint != nil {
		network, method = checkpoint.Network, "search with the network"
	}
	gamma := c.training(checkpoint).Gamma
	_, canCopy := instance.(env.Copier)
	switch {
	case options.Strategy != "" && options.Strategy != Own && options.Strategy != Learned:
		return nil, "", usage.Wrap(suggest.Unknown("strategy", options.Strategy, []string{Own, Learned}))
	case c.Strategy != nil && options.Strategy != Learned:
		agent.Strategy = c.Strategy(network, gamma)
	case options.Strategy == Own:
		return nil, "", usage.Errorf("%s has no strategy of its own: use --strategy learned", c.Game.Name)
	case !canCopy || instance.Spec().Seats > 1:
		return nil, "", usage.Errorf("%s has no search", c.Game.Name)
	case network == nil:
		return nil, "", usage.Errorf("the search of %s needs a checkpoint to guide it", c.Game.Name)
	default:
		agent.Strategy = search.Widening(network, gamma)
	}
	return agent, method, nil
}

func (c Contest) budget(options Options) search.Budget {
	budget := search.Budget{Time: options.Thinking, Nodes: options.Nodes, Stop: options.Stop}
	if options.Clock != "" && c.Realtime != nil {
		budget.Slice = time.Duration(thinkingShare * float64(cmp.Or(options.StepTime, c.Realtime.StepTime)))
	}
	if budget.Nodes == 0 || budget.Slice > 0 {
		budget.Time = cmp.Or(budget.Time, DefaultThinking)
	}
	return budget
}
