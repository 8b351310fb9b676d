// Package rollout plays many games with a network, and keeps its decisions with their advantages.
package rollout

import (
	"fmt"
	"runtime"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/league"
)

// What a random number of training is for, so that no two uses share one. The trainer draws the exported ones.
const (
	ForWeights = iota
	forLevel
	forAction
	ForShuffle
	forLabel
	forOpponent
	forSeating
	forOpponentAction
	forBaseline
	ForOpening
	ForReplay
	ForTeacher
	ForTasks
)

// Config says what is played, and by whom.
type Config struct {
	Game     env.Definition
	Settings env.Settings
	Seed     uint64
	Workers  int
	Horizon  int // the learner's decisions in each game
	Gamma    float32
	Lambda   float32

	Network      *nn.Network // the learner, which may change between rollouts
	Labellers    []func(*nn.Network) Labeller
	Curriculum   curriculum.Curriculum
	League       *league.League // nil in a game with one seat
	LearnerShare float64        // of the sides, against others
	// CentreRewards takes the mean over the seats off each reward in the samples, in a game with several sides.
	CentreRewards bool
	// UnseededBaselines makes baselines draw their chance from their first observation alone, as runs of version 1 do.
	UnseededBaselines bool
}

// Games are a run's games, or some of them. Workers meet only once a rollout, not once a step, and the results do not
// depend on how many there are.
type Games struct {
	config     Config
	collectors []*collector
	rollout    Rollout
}

// Start starts the first episode of each game. The states are those of the run's games from the number first on, and
// are kept up to date.
func Start(config Config, states []GameState, first int) (*Games, error) {
	return open(config, states, first, func(c *collector) (err error) {
		for i := 0; i < len(c.tables) && err == nil; i++ {
			c.current = c.tables[i]
			err = c.begin(c.current, 0)
		}
		return err
	})
}

// Restore is Start for games that go on from their saved states.
func Restore(config Config, states []GameState, first int) (*Games, error) {
	return open(config, states, first, (*collector).restore)
}

func open(config Config, states []GameState, first int, start func(*collector) error) (*Games, error) {
	g := &Games{config: config, collectors: make([]*collector, config.collectors(len(states)))}
	err := parallel.Each(len(g.collectors), config.Workers, func(i int) error {
		from, to := parallel.Share(len(states), len(g.collectors), i)
		c, err := newCollector(&g.config, states[from:to], first+from)
		if err != nil {
			return err
		}
		g.collectors[i] = c
		return c.guard(func() error { return start(c) })
	})
	if err != nil {
		g.Close()
		return nil, err
	}
	return g, nil
}

// collectors returns how many parts the games are played in.
func (c *Config) collectors(games int) int {
	threads := min(c.Workers, runtime.GOMAXPROCS(0))
	if c.Game.NewGroup != nil { // each is a process, and wants its batches large
		return min(games, threads)
	}
	// Many small parts let a worker that is done take over from a slower one, and keep the games in play in the cache.
	// Very small ones would starve the network of its batches.
	const perThread, leastGames = 16, 8
	return min(games, max(threads, min(perThread*threads, games/leastGames)))
}

// Collect plays the next rollout of a run that has made the given steps. The result holds until the next call.
// After an error the games' states are of no use.
func (g *Games) Collect(steps int64) (*Rollout, error) {
	err := parallel.Compute(len(g.collectors), g.config.Workers, func(_, i int) error {
		c := g.collectors[i]
		c.steps = steps
		return c.guard(c.collect)
	})
	g.rollout.Clear()
	for _, c := range g.collectors {
		g.rollout.Add(&c.rollout)
		c.rollout.Clear()
	}
	return &g.rollout, err
}

// Observations returns what the learner sees now, in each seat in which it has to act.
func (g *Games) Observations() (seen []*env.Observation, err error) {
	for _, c := range g.collectors {
		err = c.guard(func() error {
			for _, c.current = range c.tables {
				for i, seat := range c.current.seats {
					if !seat.learns || !c.current.acting(i) {
						continue
					}
					seen = append(seen, c.glance(c.mine, c.current, i))
					if err := seen[len(seen)-1].Check(&c.spec); err != nil {
						return c.failure(err)
					}
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// CutOffWarning is what the user is told when an episode has reached the game's limit of steps.
func CutOffWarning(game env.Definition) string {
	return fmt.Sprintf("episodes of %s that do not end are cut off after %d steps", game.Name, game.StepLimit())
}

// Close frees what the games hold.
func (g *Games) Close() {
	for _, c := range g.collectors {
		if c != nil {
			c.vector.Close()
		}
	}
}
