package rollout

import (
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/train/internal/curriculum"
)

// A GameState is an episode in progress. Games and baselines are deterministic, so this is enough to restore it.
type GameState struct {
	Episode uint64            `json:"episode"`
	Ticket  curriculum.Ticket `json:"ticket"`
	Actions []int             `json:"actions"` // every one that a network has chosen

	// The episode's priority is the first of these over the second.
	Advantages float64 `json:"surprise"`            // the sum of the sizes of its advantages
	Decisions  int     `json:"decisions,omitempty"` // how many are in that sum

	Opponent int         `json:"opponent,omitempty"` // in the league, if there is one
	Steps    int         `json:"steps,omitempty"`
	Ahead    int         `json:"ahead,omitempty"` // decisions made beyond the rollouts so far
	Waiting  []Waiting   `json:"waiting,omitempty"`
	Memories [][]float32 `json:"memories,omitempty"` // by seat, for networks that have one
}

// A table is one game of a collector, and those who play it.
type table struct {
	*GameState
	number int // among all the run's games
	slot   int // in the collector's vector
	game   env.Game
	turns  env.TurnTaker // the game, if it is one

	seats    []seat
	actions  []int     // its part of the collector's
	decided  int       // by the learner in this rollout
	centred  int       // how many seats have their mean reward taken off the samples'
	idle     int       // steps since the learner last decided
	episodes []Episode // that ended in this rollout
}

type seat struct {
	learns   bool
	baseline agents.Player // if neither, a frozen network plays
	rewards  float64       // so far in the episode
	samples  []Sample      // of this rollout
}

func (t *table) acting(seat int) bool { return t.turns == nil || t.turns.Acting(seat) }

// open returns the seat's last decision if its outcome is still coming in.
func (s *seat) open() *Sample {
	if n := len(s.samples); n > 0 && s.samples[n-1].Status == env.Running {
		return &s.samples[n-1]
	}
	return nil
}

// memory returns the seat's recurrent state, which is zeros at the start of an episode, or nil if the width is 0.
func (t *table) memory(seat, width int) []float32 {
	if width == 0 {
		return nil
	}
	if t.Memories == nil {
		t.Memories = make([][]float32, len(t.seats))
	}
	if len(t.Memories[seat]) != width {
		t.Memories[seat] = append(t.Memories[seat][:0], make([]float32, width)...)
	}
	return t.Memories[seat]
}

// credit gives each reward of a step to the seat's last decision.
func (t *table) credit(rewards []float32) {
	var mean float32
	for _, reward := range rewards[:t.centred] {
		mean += reward / float32(t.centred)
	}
	for i := range t.seats {
		seat := &t.seats[i]
		seat.rewards += float64(rewards[i])
		if s := seat.open(); s != nil {
			s.Reward, s.Step = s.Reward+(rewards[i]-mean), t.Steps
		}
	}
}

// sumUp describes the episode that has just ended.
func (t *table) sumUp(spec *env.Spec) Episode {
	e := Episode{Steps: t.Steps}
	e.Ticket, e.Opponent, e.Counters = t.Ticket, t.Opponent, make([]float64, len(spec.Counters))
	var mine, theirs []int
	size := spec.TeamSize()
	sides := env.Teams(t.game)
	for side := range sides {
		e.Fair += t.game.Score(side*size) / float64(sides)
		if first := side * size; t.seats[first].learns {
			mine = append(mine, first)
		} else {
			theirs = append(theirs, first)
		}
	}
	counters := slices.Clone(e.Counters)
	for _, i := range mine {
		e.Score += t.game.Score(i) / float64(len(mine))
		for _, seat := range t.seats[i : i+size] {
			e.Return += seat.rewards / float64(len(mine)*size)
		}
		if counter, ok := t.game.(env.Counter); ok {
			counter.Count(i, counters)
		}
		for c, value := range counters {
			e.Counters[c] += value / float64(len(mine))
		}
		for _, other := range theirs {
			e.Win += eval.Win(t.game.Score(i), t.game.Score(other)) / float64(len(mine)*len(theirs))
		}
	}
	return e
}

// estimate works out the table's advantages, and from them the priority of each of its episodes.
func (t *table) estimate(gamma, lambda float32) {
	type sum struct {
		advantages float64
		decisions  int
	}
	sums := make([]sum, len(t.episodes)+1)
	sums[0] = sum{t.Advantages, t.Decisions}
	for _, seat := range t.seats {
		if len(seat.samples) > 0 {
			estimateAdvantages(seat.samples, gamma, lambda)
		}
		for i := range seat.samples {
			s := &seat.samples[i]
			sums[s.episode].advantages += math.Abs(float64(s.Advantage))
			sums[s.episode].decisions++
		}
	}
	for i := range t.episodes {
		t.episodes[i].Priority = sums[i].advantages / float64(max(1, sums[i].decisions))
	}
	t.Advantages, t.Decisions = sums[len(t.episodes)].advantages, sums[len(t.episodes)].decisions
}
