package bestreply

import (
	"fmt"
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents"
)

// A Result is what the best replies to an agent score, with the agent in all the other seats.
type Result struct {
	Score float64   // of the best reply, as a mean over the seats
	Fair  float64   // the same for the agent itself
	Seats []float64 // the best reply's score in each seat
	// Policy has the agent's probability of each action in each state. If seats share a name, all start with "seat N: ".
	Policy map[string][]float64
}

// Gain is what a best reply takes above a fair share. It is 0 at an equilibrium, and is also known as exploitability.
func (r Result) Gain() float64 { return r.Score - r.Fair }

// Against works out the best replies to an agent, whose players have to be [agents.Mixer]s.
func (t *Tree) Against(agent agents.Agent) (r Result, err error) {
	defer catch(&err)
	policy, err := t.read(agent)
	if err != nil {
		return r, err
	}
	r = t.measure(policy)
	r.Policy = t.describe(policy)
	return r, nil
}

// read returns the agent's probability of the last action of each sequence.
func (t *Tree) read(agent agents.Agent) ([]float64, error) {
	policy := make([]float64, t.sequences)
	for _, s := range t.states {
		t.lister.ResetTo(s.outcome)
		player := agent.Join(t.game, s.seat)
		mixer, ok := player.(agents.Mixer)
		if !ok {
			return nil, fmt.Errorf("%w: the agent does not tell the probabilities of its actions", ErrNotExact)
		}
		// A player with memory has to see its earlier turns.
		_, err := t.follow(s.path, func(seat int) {
			if seat == s.seat {
				player.Act()
			}
		})
		if err != nil {
			return nil, err
		}
		player.Act()
		probs, total := mixer.Probabilities(), 0.0
		for _, action := range s.legal {
			total += float64(probs[action])
		}
		if len(s.legal) == 1 {
			policy[s.first] = 1
			continue
		}
		if !(math.Abs(total-1) < 1e-3) {
			return nil, fmt.Errorf("in the state %q, the agent's probabilities of the legal actions add up to %v", s.name, total)
		}
		for i, action := range s.legal {
			policy[s.first+i] = float64(probs[action]) / total
		}
	}
	return policy, nil
}

func (t *Tree) measure(policy []float64) (r Result) {
	reach, seats := t.reach(policy), float64(t.spec.Seats)
	for seat := range t.spec.Seats {
		worth := t.worth(seat, reach)
		for sequence, w := range worth {
			r.Fair += reach[sequence] * w / seats
		}
		for _, s := range slices.Backward(t.states) {
			if s.seat == seat {
				worth[s.parent] += slices.Max(worth[s.first:][:len(s.legal)])
			}
		}
		r.Score, r.Seats = r.Score+worth[0]/seats, append(r.Seats, worth[0])
	}
	return r
}

// reach returns, for each sequence, the probability that its seat makes all of its choices when it gets the chance.
func (t *Tree) reach(policy []float64) []float64 {
	reach := make([]float64, t.sequences)
	reach[0] = 1
	for _, s := range t.states {
		for i := range s.legal {
			reach[s.first+i] = reach[s.parent] * policy[s.first+i]
		}
	}
	return reach
}

// worth returns, for each of a seat's sequences, its scores in the endings that come with no further choice of its own.
// Each is weighted by the probability that chance and the other seats lead there.
func (t *Tree) worth(seat int, reach []float64) []float64 {
	worth := make([]float64, t.sequences)
	for _, e := range t.endings {
		weight := e.chance
		for other, sequence := range e.sequences {
			if other != seat {
				weight *= reach[sequence]
			}
		}
		worth[e.sequences[seat]] += weight * e.scores[seat]
	}
	return worth
}

func (t *Tree) describe(policy []float64) map[string][]float64 {
	byName, bySeat := map[string][]float64{}, map[string][]float64{}
	for _, s := range t.states {
		probs := make([]float64, t.spec.Actions)
		for i, action := range s.legal {
			probs[action] = policy[s.first+i]
		}
		byName[s.name], bySeat[fmt.Sprintf("seat %d: %s", s.seat, s.name)] = probs, probs
	}
	if len(byName) < len(bySeat) {
		return bySeat
	}
	return byName
}
