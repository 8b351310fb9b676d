package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// What a random number is for, so that no two uses share one.
const (
	forWeights = iota
	forLevel
	forAction
	forShuffle
	forLabel
)

// A gameState is an episode in progress. Games are deterministic, so this is enough to restore any of them.
type gameState struct {
	Episode  uint64  `json:"episode"`
	Ticket   ticket  `json:"ticket"`
	Actions  []int   `json:"actions"`
	Surprise float64 `json:"surprise"` // the sum of the sizes of its advantages
}

// A collector plays one worker's share of the games. Workers meet only once a rollout, not once a step.
type collector struct {
	*trainer
	first     int // the number of its first game
	games     []gameState
	next      []ticket // of the episode that each game started last
	vector    *env.Vector
	batch     *env.Batch
	evaluator *nn.Evaluator
	expert    *expert // nil in PPO

	inputs   [][]env.Feature
	actions  []int
	probs    []float32
	features []env.Feature // the memory of its samples
	legal    []bool
	episodes []episode
}

func newCollector(t *trainer, from, to int, restore bool) (*collector, error) {
	n := to - from
	c := &collector{
		trainer: t, first: from, games: t.state.Games[from:to], next: make([]ticket, n),
		evaluator: nn.NewEvaluator(t.network),
		inputs:    make([][]env.Feature, n), actions: make([]int, n), probs: make([]float32, t.spec.Actions),
	}
	if t.config.Algo == "expert" {
		c.expert = newExpert(t.config, t.network)
	}
	var err error
	c.vector, err = env.NewVector(env.VectorConfig{
		Game: t.game, Settings: t.game.Training.With(t.config.Set), Games: n,
		Level: func(i int, episode uint64) env.Level {
			c.next[i] = t.curriculum.pick(hashrand.Uint64(t.config.Seed, forLevel, uint64(from+i), episode))
			return t.curriculum.level(c.next[i])
		},
	})
	if err != nil {
		return nil, err
	}
	if c.batch, err = c.vector.Reset(); err != nil {
		return nil, err
	}
	for i, game := range c.games {
		if !restore {
			c.games[i].Ticket = c.next[i]
		} else if err := c.vector.Restore(i, game.Episode, t.curriculum.level(game.Ticket), game.Actions); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// collect plays each game for the rollout's horizon, and estimates the advantages.
func (c *collector) collect() error {
	c.features, c.legal, c.episodes = c.features[:0], c.legal[:0], c.episodes[:0]
	for step := range c.config.Horizon {
		c.act(step)
		if _, err := c.vector.Step(c.actions); err != nil {
			return err
		}
		for i := range c.games {
			c.noteOutcome(i, step)
		}
	}
	out := c.forward()
	slices.SortFunc(c.episodes, func(a, b episode) int { return cmp.Or(a.game-b.game, a.step-b.step) })
	ended := c.episodes
	for i := range c.games {
		samples := c.rollout.of(c.first + i)
		if last := &samples[len(samples)-1]; last.status == env.Running {
			last.after = out.Value(i)
		}
		estimateAdvantages(samples, float32(c.config.Gamma), float32(c.config.Lambda))
		for t := range samples {
			c.games[i].Surprise += math.Abs(float64(samples[t].advantage))
			if samples[t].status != env.Running {
				ended[0].surprise = c.games[i].Surprise / float64(ended[0].steps)
				ended, c.games[i].Surprise = ended[1:], 0
			}
		}
	}
	return nil
}

func (c *collector) forward() nn.Outputs {
	for i := range c.inputs {
		c.inputs[i] = c.batch.Observations[i].Features
	}
	return c.evaluator.Forward(c.inputs)
}

func (c *collector) act(step int) {
	out := c.forward()
	for i, seen := range c.batch.Observations {
		decision := uint64(c.state.Steps) + uint64((c.first+i)*c.config.Horizon+step)
		logSum := nn.Softmax(c.probs, out.Logits(i), seen.Legal)
		action := nn.Sample(c.probs, hashrand.Float64(c.config.Seed, forAction, decision))
		c.actions[i] = action
		c.features, c.legal = append(c.features, seen.Features...), append(c.legal, seen.Legal...)
		s := &c.rollout.of(c.first + i)[step]
		*s = sample{
			features: c.features[len(c.features)-len(seen.Features):],
			legal:    c.legal[len(c.legal)-len(seen.Legal):],
			action:   action, logProb: out.Logits(i)[action] - logSum, value: out.Value(i),
		}
		if c.expert != nil && hashrand.Float64(c.config.Seed, forLabel, decision) < c.config.LabelShare {
			s.label = c.expert.label(c.vector.Game(i), c.probs)
		}
	}
}

func (c *collector) noteOutcome(i, step int) {
	s, game, ending := &c.rollout.of(c.first + i)[step], &c.games[i], &c.batch.Endings[i]
	s.reward, s.status = c.batch.Rewards[i], c.batch.Status[i]
	game.Actions = append(game.Actions, s.action)
	if s.status == env.Running {
		return
	}
	if s.status == env.Truncated {
		s.after = c.evaluator.Forward([][]env.Feature{ending.Last.Features}).Value(0)
	}
	c.episodes = append(c.episodes, episode{
		game: c.first + i, step: step, ticket: game.Ticket,
		steps: ending.Steps, score: ending.Score, counters: slices.Clone(ending.Counters),
	})
	game.Episode, game.Ticket, game.Actions = game.Episode+1, c.next[i], game.Actions[:0]
}
