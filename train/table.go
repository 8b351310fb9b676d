package train

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// A gameState is an episode in progress. Games and baselines are deterministic, so this is enough to restore it.
type gameState struct {
	Episode  uint64  `json:"episode"`
	Ticket   ticket  `json:"ticket"`
	Actions  []int   `json:"actions"`  // every one that a network has chosen
	Surprise float64 `json:"surprise"` // the sum of the sizes of its advantages

	Opponent int       `json:"opponent,omitempty"` // in the league, if there is one
	Steps    int       `json:"steps,omitempty"`    // counted if there is a league; otherwise there is one for each action
	Ahead    int       `json:"ahead,omitempty"`    // decisions made beyond the rollouts so far
	Waiting  []waiting `json:"waiting,omitempty"`
}

// A table is one game of a collector, and those who play it.
type table struct {
	*trainer
	*gameState
	number int
	play   env.Game

	seats    []seat
	actions  []int
	rewards  []float32
	decided  int       // by the learner in this rollout
	episodes []episode // that ended in this rollout
}

type seat struct {
	learns   bool
	baseline agents.Player // if neither, a frozen network plays
	samples  []sample      // of this rollout
}

// open returns the seat's last decision if its outcome is still coming in.
func (s *seat) open() *sample {
	if n := len(s.samples); n > 0 && s.samples[n-1].status == env.Running {
		return &s.samples[n-1]
	}
	return nil
}

func newTable(t *trainer, number int, restore bool) (*table, error) {
	play, err := t.game.New(t.game.Training.With(t.config.Set))
	if err != nil {
		return nil, err
	}
	n := t.spec.Seats
	tb := &table{
		trainer: t, gameState: &t.state.Games[number], number: number, play: play,
		seats: make([]seat, n), actions: make([]int, n), rewards: make([]float32, n),
	}
	if restore {
		return tb, tb.restore()
	}
	return tb, tb.begin(0)
}

func (t *table) random(purpose uint64) uint64 {
	return hashrand.Uint64(t.config.Seed, purpose, uint64(t.number), t.Episode)
}

func (t *table) begin(episode uint64) error {
	t.Episode, t.Actions, t.Steps = episode, t.Actions[:0], 0
	t.Ticket = t.curriculum.pick(t.random(forLevel))
	if t.state.League != nil {
		t.Opponent = t.state.League.pick(t.random(forOpponent))
	}
	return t.deal()
}

// deal resets the game and seats the learner and its opponent.
func (t *table) deal() error {
	level := t.curriculum.level(t.Ticket)
	if err := t.play.Reset(level); err != nil {
		return fmt.Errorf("%v: %w", level, err)
	}
	for i := range t.seats {
		t.seats[i].learns, t.seats[i].baseline = true, nil
	}
	if t.state.League == nil || t.Opponent == itself {
		return nil
	}
	sides, size := env.Teams(t.play), t.spec.TeamSize()
	learners := max(1, min(int(math.Round(t.config.LearnerShare*float64(sides))), sides-1))
	baseline := t.state.League.Members[t.Opponent].baseline
	for _, side := range hashrand.New(t.random(forSeating)).Perm(sides)[learners:] {
		for i := side * size; i < (side+1)*size; i++ {
			if t.seats[i].learns = false; baseline != nil {
				t.seats[i].baseline = baseline.Join(t.play, i)
			}
		}
	}
	return nil
}

var errOtherGame = errors.New("a saved episode does not play as it did: the game or a baseline has changed")

// restore plays the saved episode again, as far as it had come.
func (t *table) restore() error {
	if err := t.deal(); err != nil {
		return err
	}
	for step, left := 0, t.Actions; step < t.Steps || len(left) > 0; step++ {
		for i, s := range t.seats {
			switch {
			case !env.Acting(t.play, i):
			case s.baseline != nil:
				t.actions[i] = s.baseline.Act()
			case len(left) == 0:
				return errOtherGame
			default:
				t.actions[i], left = left[0], left[1:]
			}
		}
		if t.play.Step(t.actions, t.rewards) != env.Running {
			return errOtherGame
		}
	}
	return nil
}

// step plays the chosen actions, and gives each reward to the seat's last decision.
func (t *table) step() env.Status {
	for i := range t.seats {
		if t.seats[i].baseline == nil && env.Acting(t.play, i) {
			t.Actions = append(t.Actions, t.actions[i])
		}
	}
	if t.state.League != nil {
		t.Steps++
	}
	status := t.play.Step(t.actions, t.rewards)
	for i := range t.seats {
		if s := t.seats[i].open(); s != nil {
			s.reward += t.rewards[i]
		}
	}
	return status
}

// sumUp describes the episode that has just ended by the means of the learner's sides.
func (t *table) sumUp() episode {
	e := episode{
		ticket: t.Ticket, opponent: t.Opponent, steps: t.Steps, counters: make([]float64, len(t.spec.Counters)),
	}
	if t.state.League == nil {
		e.steps = len(t.Actions)
	}
	var mine, theirs []int
	for side := range env.Teams(t.play) {
		if first := side * t.spec.TeamSize(); t.seats[first].learns {
			mine = append(mine, first)
		} else {
			theirs = append(theirs, first)
		}
	}
	counters := slices.Clone(e.counters)
	for _, i := range mine {
		e.score += t.play.Score(i) / float64(len(mine))
		if counter, ok := t.play.(env.Counter); ok {
			counter.Count(i, counters)
		}
		for c, value := range counters {
			e.counters[c] += value / float64(len(mine))
		}
		for _, other := range theirs {
			e.win += eval.Win(t.play.Score(i), t.play.Score(other)) / float64(len(mine)*len(theirs))
		}
	}
	return e
}
