package rollout

import (
	"slices"

	"github.com/dashgym/dashgym/env"
)

// A Waiting decision is one whose seat had not come to its next turn when a rollout ended, so that not all of its
// reward was in. It is carried into the next rollout. Dropping it would lose the very moves that put a player out.
type Waiting struct {
	Seat      int           `json:"seat"`
	Features  []env.Feature `json:"features"`
	Legal     []bool        `json:"legal"`
	Values    []float32     `json:"values,omitempty"`
	Cells     []uint8       `json:"cells,omitempty"`
	Channels  []float32     `json:"channels,omitempty"`
	Memory    []float32     `json:"memory,omitempty"`
	Action    int           `json:"action"`
	LogProb   float32       `json:"log_prob"`
	Value     float32       `json:"value"`
	Reward    float32       `json:"reward"`
	Fatal     uint64        `json:"fatal,omitempty"`
	Label     []float32     `json:"label,omitempty"`
	Agreement float32       `json:"agreement,omitempty"`
}

// holdOver takes a seat's open decision out of this rollout. Its value still serves the decision before it.
func (t *table) holdOver(i int) {
	seat := &t.seats[i]
	s := seat.open()
	t.Waiting = append(t.Waiting, Waiting{
		Seat: i, Features: slices.Clone(s.Features), Legal: slices.Clone(s.Legal), Values: slices.Clone(s.Values),
		Cells: slices.Clone(s.Cells), Channels: slices.Clone(s.Channels), Memory: slices.Clone(s.Memory),
		Action: s.Action, LogProb: s.LogProb, Value: s.Value, Reward: s.Reward, Fatal: s.Fatal, Label: slices.Clone(s.Label),
		Agreement: s.Agreement,
	})
	seat.samples = seat.samples[:len(seat.samples)-1]
	if before := seat.open(); before != nil {
		before.Bootstrap = s.Value
	}
}

// startRollout forgets the last rollout, but for the decisions that were held over.
func (t *table) startRollout() {
	for i := range t.seats {
		t.seats[i].samples = t.seats[i].samples[:0]
	}
	for _, w := range t.Waiting {
		seen := env.Observation{Features: w.Features, Legal: w.Legal, Acting: true, Values: w.Values, Cells: w.Cells, Channels: w.Channels}
		t.seats[w.Seat].samples = append(t.seats[w.Seat].samples, Sample{
			Observation: seen, Memory: w.Memory, Action: w.Action, LogProb: w.LogProb, Value: w.Value, Reward: w.Reward,
			Fatal: w.Fatal, Label: w.Label, Agreement: w.Agreement,
		})
	}
	t.Waiting, t.decided, t.idle, t.episodes = nil, t.Ahead, 0, t.episodes[:0]
}
