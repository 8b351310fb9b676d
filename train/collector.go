package train

import (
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
	forOpponent
	forSeating
	forOpponentAction
)

// A collector plays a share of the games. Workers meet only once a rollout, not once a step.
type collector struct {
	*trainer
	tables []*table
	expert *expert // nil in PPO

	mine   queue
	theirs map[int]*queue // by the opponent's number
	memory memory         // of the learner's samples
	spare  memory         // of the opponents' observations
	probs  []float32
}

func newCollector(t *trainer, from, to int, restore bool) (*collector, error) {
	c := &collector{trainer: t, mine: queue{evaluator: nn.NewEvaluator(t.network)}, probs: make([]float32, t.spec.Actions)}
	if t.config.Algo == "expert" {
		c.expert = newExpert(t.config, t.network)
	}
	for number := from; number < to; number++ {
		tb, err := newTable(t, number, restore)
		if err != nil {
			return nil, err
		}
		c.tables = append(c.tables, tb)
	}
	return c, nil
}

// collect plays each game until the learner has made the rollout's horizon of decisions in it, in all its seats
// together, and estimates the advantages.
func (c *collector) collect() error {
	c.memory.forget()
	c.theirs = map[int]*queue{}
	for _, t := range c.tables {
		t.startRollout()
	}
	full := func(t *table) bool { return t.decided >= c.config.Horizon }
	for busy := slices.DeleteFunc(slices.Clone(c.tables), full); len(busy) > 0; busy = slices.DeleteFunc(busy, full) {
		c.choose(busy)
		for _, t := range busy {
			if status := t.step(); status != env.Running {
				c.close(t, status)
				t.episodes = append(t.episodes, t.sumUp())
				if err := t.begin(t.Episode + 1); err != nil {
					return err
				}
			}
		}
	}
	for _, t := range c.tables {
		t.Ahead = t.decided - c.config.Horizon
		c.close(t, env.Running)
		c.estimate(t)
	}
	return nil
}

// choose sets the action of every seat that is acting.
func (c *collector) choose(tables []*table) {
	c.spare.forget()
	for _, t := range tables {
		for i := range t.seats {
			switch s := &t.seats[i]; {
			case !env.Acting(t.play, i):
			case s.learns:
				c.mine.add(t, i, &c.memory)
			case s.baseline != nil:
				t.actions[i] = s.baseline.Act()
			default:
				c.queueOf(t.Opponent).add(t, i, &c.spare)
			}
		}
	}
	c.mine.serve(c.decide)
	for _, q := range c.theirs {
		q.serve(func(r request, _ []env.Feature, logits []float32, _ float32) {
			nn.Softmax(c.probs, logits, r.legal)
			uniform := hashrand.Float64(r.table.random(forOpponentAction), uint64(r.table.Steps), uint64(r.seat))
			r.table.actions[r.seat] = nn.Sample(c.probs, uniform)
		})
	}
}

func (c *collector) queueOf(opponent int) *queue {
	if c.theirs[opponent] == nil {
		network := c.state.League.Members[opponent].network
		if network == nil { // it has left the pool in the middle of the episode
			network = c.network
		}
		c.theirs[opponent] = &queue{evaluator: nn.NewEvaluator(network)}
	}
	return c.theirs[opponent]
}

// decide samples the learner's action and keeps the decision.
func (c *collector) decide(r request, features []env.Feature, logits []float32, value float32) {
	t := r.table
	decision := uint64(c.state.Steps) + uint64(t.number*c.config.Horizon+t.decided) + uint64(r.seat)<<50
	logSum := nn.Softmax(c.probs, logits, r.legal)
	action := nn.Sample(c.probs, hashrand.Float64(c.config.Seed, forAction, decision))
	s := sample{
		features: features, legal: r.legal, action: action, logProb: logits[action] - logSum, value: value,
		episode: len(t.episodes),
	}
	if c.expert != nil && hashrand.Float64(c.config.Seed, forLabel, decision) < c.config.LabelShare {
		s.label = c.expert.label(t.play, c.probs)
	}
	t.actions[r.seat], t.seats[r.seat].samples = action, append(t.seats[r.seat].samples, s)
	t.decided++
}

// close settles each seat's last decision, at the end of an episode or, if the status is Running, of the rollout.
func (c *collector) close(t *table, status env.Status) {
	for i := range t.seats {
		switch s := t.seats[i].open(); {
		case s == nil:
		case status == env.Terminated:
			s.status = status
		case status == env.Truncated || env.Acting(t.play, i):
			s.status = status
			c.mine.add(t, i, &c.spare)
		default:
			t.holdOver(i)
		}
	}
	c.mine.serve(func(r request, _ []env.Feature, _ []float32, value float32) {
		samples := t.seats[r.seat].samples
		samples[len(samples)-1].after = value
	})
}

// estimate works out the table's advantages, and from them how surprising each of its episodes was.
func (c *collector) estimate(t *table) {
	surprises := make([]float64, len(t.episodes)+1)
	surprises[0] = t.Surprise
	for _, seat := range t.seats {
		if len(seat.samples) > 0 {
			estimateAdvantages(seat.samples, float32(c.config.Gamma), float32(c.config.Lambda))
		}
		for i := range seat.samples {
			surprises[seat.samples[i].episode] += math.Abs(float64(seat.samples[i].advantage))
		}
	}
	for i := range t.episodes {
		t.episodes[i].surprise = surprises[i] / float64(t.episodes[i].steps)
	}
	t.Surprise = surprises[len(t.episodes)]
}
