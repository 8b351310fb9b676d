package train

import (
	"slices"

	"github.com/dashgym/dashgym/env"
)

// A waiting decision is one whose seat had not come to its next turn when a rollout ended, so that not all of its
// reward was in. It is carried into the next rollout. Dropping it would lose the very moves that put a player out.
type waiting struct {
	Seat     int           `json:"seat"`
	Features []env.Feature `json:"features"`
	Legal    []bool        `json:"legal"`
	Action   int           `json:"action"`
	LogProb  float32       `json:"log_prob"`
	Value    float32       `json:"value"`
	Reward   float32       `json:"reward"`
}

// holdOver takes a seat's open decision out of this rollout. Its value still serves the decision before it.
func (t *table) holdOver(i int) {
	seat := &t.seats[i]
	s := seat.open()
	t.Waiting = append(t.Waiting, waiting{i, slices.Clone(s.features), slices.Clone(s.legal), s.action, s.logProb, s.value, s.reward})
	seat.samples = seat.samples[:len(seat.samples)-1]
	if before := seat.open(); before != nil {
		before.after = s.value
	}
}

// startRollout forgets the last rollout, but for the decisions that were held over.
func (t *table) startRollout() {
	for i := range t.seats {
		t.seats[i].samples = t.seats[i].samples[:0]
	}
	for _, w := range t.Waiting {
		t.seats[w.Seat].samples = append(t.seats[w.Seat].samples, sample{
			features: w.Features, legal: w.Legal, action: w.Action, logProb: w.LogProb, value: w.Value, reward: w.Reward,
		})
	}
	t.Waiting, t.decided, t.episodes = nil, t.Ahead, t.episodes[:0]
}
