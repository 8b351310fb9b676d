package rollout

import (
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// A collector plays a share of the games, in a vector of its own.
type collector struct {
	*Config
	spec      env.Spec
	vector    *env.Vector
	tables    []*table
	actions   []int
	labellers []Labeller

	steps   int64  // of the run, before this rollout
	current *table // whose game is being looked at, to name its level if that panics
	rollout Rollout

	mine      *queue
	theirs    map[int]*queue // by the opponent's number
	kept      store          // the learner's observations
	spare     store          // those that are needed for one step only
	glances   arena[env.Observation]
	decisions []Decision
}

func newCollector(config *Config, games []GameState, first int) (*collector, error) {
	vector, err := env.NewVector(env.VectorConfig{
		Game: config.Game, Settings: config.Settings, Games: len(games), KeepEnded: true, Direct: true,
	})
	if err != nil {
		return nil, err
	}
	c := &collector{Config: config, spec: vector.Spec(), vector: vector, theirs: map[int]*queue{}}
	seats := c.spec.Seats
	c.mine, c.actions = newQueue(c.Network, c.spec), make([]int, len(games)*seats)
	for _, newLabeller := range config.Labellers {
		c.labellers = append(c.labellers, newLabeller(c.Network))
	}
	for i := range games {
		t := &table{
			GameState: &games[i], number: first + i, slot: i, game: vector.Game(i),
			seats: make([]seat, seats), actions: c.actions[i*seats:][:seats],
		}
		t.turns, _ = t.game.(env.TurnTaker)
		c.tables = append(c.tables, t)
	}
	return c, nil
}

func (c *collector) warn(warning string) {
	if !slices.Contains(c.rollout.Warnings, warning) {
		c.rollout.Warnings = append(c.rollout.Warnings, warning)
	}
}

// guard runs work that calls into a game, a baseline or a labeller, and names the level on which that fails.
func (c *collector) guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = c.failure(env.Panicked(cause))
		}
	}()
	return work()
}

func (c *collector) failure(err error) error {
	if c.current == nil {
		return err
	}
	_, level := c.vector.Episode(c.current.slot)
	return fmt.Errorf("%v, after step %d: %w", level, c.current.Steps, err)
}

// collect plays each game until the learner has made the rollout's horizon of decisions in it, in all its seats
// together, and estimates the advantages.
func (c *collector) collect() error {
	c.kept.reset()
	clear(c.theirs)
	busy := make([]int, len(c.tables))
	for i, t := range c.tables {
		busy[i] = i
		t.startRollout()
	}
	full := func(i int) bool { return c.tables[i].decided >= c.Horizon }
	for busy = slices.DeleteFunc(busy, full); len(busy) > 0; busy = slices.DeleteFunc(busy, full) {
		if err := c.choose(busy); err != nil {
			return c.failure(err)
		}
		if err := c.step(busy); err != nil {
			return err
		}
	}
	for _, t := range c.tables {
		t.Ahead = t.decided - c.Horizon
		c.settle(t, env.Running)
	}
	c.bootstrap()
	for _, t := range c.tables {
		t.estimate(c.Gamma, c.Lambda)
		c.rollout.Episodes = append(c.rollout.Episodes, t.episodes...)
		for _, seat := range t.seats {
			for i := range seat.samples {
				c.rollout.Samples = append(c.rollout.Samples, &seat.samples[i])
			}
		}
	}
	return nil
}

// choose sets the action of every seat that is acting.
func (c *collector) choose(busy []int) (err error) {
	c.spare.reset()
	c.glances.reset()
	maxIdle := 2*c.Game.StepLimit() + maxDraws
	for _, slot := range busy {
		t := c.tables[slot]
		c.current = t
		if t.idle++; t.idle > maxIdle {
			return fmt.Errorf("the learner has had no turn in %d steps", t.idle-1)
		}
		for i := 0; i < len(t.seats) && err == nil; i++ {
			switch s := &t.seats[i]; {
			case !t.acting(i):
			case s.learns:
				err = c.ask(t, i)
			case s.baseline != nil:
				t.actions[i] = s.baseline.Act()
			default:
				c.askOpponent(t, i)
			}
		}
		if err != nil {
			return err
		}
	}
	c.current = nil
	c.decide()
	for _, q := range c.theirs {
		c.decideForOpponent(q)
	}
	return nil
}

// ask starts a sample of the learner.
func (c *collector) ask(t *table, i int) error {
	seat := &t.seats[i]
	follows := seat.open() != nil
	seat.samples = append(seat.samples, Sample{})
	s := &seat.samples[len(seat.samples)-1]
	s.Follows, s.episode = follows, len(t.episodes)
	c.kept.observe(&s.Observation, &c.mine.pattern, t.game, i)
	if !slices.Contains(s.Legal, true) {
		s.Legal[0] = true
		c.warn(c.Game.Name + " has states in which a seat has to act but no action is legal: action 0 is played there")
	}
	memory := t.memory(i, c.mine.width)
	if memory != nil {
		s.Memory = c.kept.clone(memory)
	}
	c.mine.add(request{t, i, s}, &s.Observation, memory)
	return s.Check(&c.spec)
}

// decide samples the learner's actions, and shows them to the labellers.
func (c *collector) decide() {
	requests, inputs, out := c.mine.run()
	policies, dice := c.mine.softmax(inputs, out), hashrand.Prefix(hashrand.Uint64(c.Seed, forAction))
	c.decisions = c.decisions[:0]
	for i, r := range requests {
		t, s, probs := r.table, r.sample, policies.Probs(i)
		decision := uint64(c.steps) + uint64(t.number*c.Horizon+t.decided) + uint64(r.seat)<<50
		s.Action = nn.Sample(probs, dice.Float64(decision))
		s.LogProb, s.Value = policies.LogProbs(i)[s.Action], out.Value(i)
		t.actions[r.seat], t.decided, t.idle = s.Action, t.decided+1, 0
		if c.labellers != nil {
			_, level := c.vector.Episode(t.slot)
			c.decisions = append(c.decisions, Decision{
				Game: t.game, Number: t.number, Seat: r.seat, Sample: s, Probs: probs, Random: hashrand.Uint64(c.Seed, forLabel, decision),
				Step: t.Steps, Episode: uint64(t.number)<<44 + t.Episode, Level: level, Played: t.Actions, Rollout: c.steps,
			})
		}
	}
	for _, labeller := range c.labellers {
		labeller.Label(c.decisions)
		if w, ok := labeller.(interface{ Warning() string }); ok && w.Warning() != "" {
			c.warn(w.Warning())
		}
	}
	for i, d := range c.decisions {
		requests[i].table.actions[d.Seat] = d.Sample.Action
	}
}

func (c *collector) askOpponent(t *table, seat int) {
	q := c.theirs[t.Opponent]
	if q == nil {
		_, network := c.League.Player(t.Opponent)
		if network == nil { // it has left the pool in the middle of the episode
			network = c.Network
		}
		q = newQueue(network, c.spec)
		c.theirs[t.Opponent] = q
	}
	q.add(request{table: t, seat: seat}, c.glance(q, t, seat), t.memory(seat, q.width))
}

// glance returns an observation that holds until the next step.
func (c *collector) glance(q *queue, t *table, seat int) *env.Observation {
	seen := &c.glances.take(1)[0]
	c.spare.observe(seen, &q.pattern, t.game, seat)
	return seen
}

func (c *collector) decideForOpponent(q *queue) {
	requests, inputs, out := q.run()
	policies := q.softmax(inputs, out)
	for i, r := range requests {
		uniform := hashrand.Float64(c.random(r.table, forOpponentAction), uint64(r.table.Steps), uint64(r.seat))
		r.table.actions[r.seat] = nn.Sample(policies.Probs(i), uniform)
	}
}

// step plays the chosen actions, and starts a new episode wherever one ends.
func (c *collector) step(busy []int) error {
	for _, slot := range busy {
		t := c.tables[slot]
		for i := range t.seats {
			if t.seats[i].baseline == nil && t.acting(i) {
				t.Actions = append(t.Actions, t.actions[i])
			}
		}
		t.Steps++
	}
	batch, err := c.vector.StepSome(busy, c.actions)
	if err != nil {
		return err
	}
	c.rollout.Steps += int64(len(busy))
	for _, slot := range busy {
		t, status := c.tables[slot], batch.Status[slot]
		if t.credit(batch.Rewards[slot*c.spec.Seats:]); status == env.Running {
			continue
		}
		c.settle(t, status)
		t.episodes = append(t.episodes, t.sumUp(&c.spec))
		if status == env.Truncated && t.Steps == c.Game.StepLimit() {
			c.warn(CutOffWarning(c.Game))
		}
	}
	c.bootstrap()
	for _, slot := range busy { // only now, so that a group of games can reset them all at once
		if c.current = c.tables[slot]; batch.Status[slot] != env.Running {
			if err := c.begin(c.current, c.current.Episode+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle closes each seat's last decision, at the end of an episode or, if the status is Running, of the rollout.
// Those that need the value of the game's state wait for bootstrap.
func (c *collector) settle(t *table, status env.Status) {
	c.current = t
	for i := range t.seats {
		switch s := t.seats[i].open(); {
		case s == nil:
		case status == env.Terminated:
			s.Status = status
		case status == env.Truncated || t.acting(i):
			s.Status = status
			c.mine.add(request{t, i, s}, c.glance(c.mine, t, i), c.spare.clone(t.memory(i, c.mine.width)))
		default:
			t.holdOver(i)
		}
	}
}

func (c *collector) bootstrap() {
	requests, _, out := c.mine.run()
	for i, r := range requests {
		r.sample.Bootstrap = out.Value(i)
	}
}
