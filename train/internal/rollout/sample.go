package rollout

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/league"
)

// A Sample is one decision of the learner. Its slices hold until the next rollout.
type Sample struct {
	env.Observation

	Step      int // of its episode, from 1, in which the last of its reward came
	Action    int
	LogProb   float32 // of the action, when it was chosen
	Value     float32 // what the network expected then
	Reward    float32 // all that came before the seat's next decision
	Advantage float32 // by generalised advantage estimation
	Return    float32 // the value's target: Value plus Advantage
	// Bootstrap is the value of the state that the step led to, where the next sample does not show that state:
	// at the end of a truncated episode, and at the end of the rollout.
	Bootstrap float32
	Status    env.Status // of the episode after the decision
	Follows   bool       // the sample before it is the same seat's last decision, in the same episode

	Agreement float32 // the probability that the policy gave to its teacher's favourite, in imitation

	Fatal  uint64    // a bit for each action that is known to be fatal here
	Memory []float32 // the recurrent state before the decision, if the network has one
	Label  []float32 // whatever a [Labeller] has noted
	Magnet []float32 // the log probabilities of the policy that the learner is pulled towards, while it descends

	episode int // how many of its game's episodes had ended in the rollout before it
}

// A Decision is a sample as it is being made, with the game still in the state that the sample shows.
type Decision struct {
	Game    env.Game // to look at or copy, but not to step
	Number  int      // of that game, among the run's
	Seat    int
	Sample  *Sample
	Probs   []float32 // the policy's
	Random  uint64    // bits that are the same whenever the run is repeated
	Step    int       // how many the episode has had
	Episode uint64    // a number that no other episode of the run has
	Level   env.Level // the episode's
	Played  []int     // the actions that networks have played in it
	Rollout int64     // the steps that the run had made before this rollout
}

// A Labeller looks at decisions before they are played. It may set their samples' Label, and change their Action and Value.
// One goroutine calls it. If it has a method Warning() string, the user is told what that returns.
type Labeller interface {
	Label(decisions []Decision)
}

// An Episode is one that ended in a rollout. Its figures are means over the learner's sides.
type Episode struct {
	curriculum.Outcome
	league.Result
	Steps  int
	Return float64 // the sum of its rewards
	Fair   float64 // the mean score of all the sides
}

// A Rollout is what the games did between two updates.
type Rollout struct {
	Samples  []*Sample // in the order of game, seat and step
	Episodes []Episode // in the order of game and step
	Steps    int64     // of all the games, whoever acted in them
	Warnings []string
}

// Add appends another rollout.
func (r *Rollout) Add(other *Rollout) {
	r.Samples, r.Episodes = append(r.Samples, other.Samples...), append(r.Episodes, other.Episodes...)
	r.Steps, r.Warnings = r.Steps+other.Steps, append(r.Warnings, other.Warnings...)
}

// Clear empties the rollout, and keeps its memory.
func (r *Rollout) Clear() { *r = Rollout{Samples: r.Samples[:0], Episodes: r.Episodes[:0]} }

// estimateAdvantages is generalised advantage estimation (Schulman et al., 2016) over one seat's consecutive samples.
func estimateAdvantages(samples []Sample, gamma, lambda float32) {
	nextValue, nextAdvantage := samples[len(samples)-1].Bootstrap, float32(0)
	for t := len(samples) - 1; t >= 0; t-- {
		s := &samples[t]
		switch s.Status {
		case env.Terminated:
			nextValue, nextAdvantage = 0, 0
		case env.Truncated: // the game would have gone on, so its last state is still worth something
			nextValue, nextAdvantage = s.Bootstrap, 0
		case env.Running:
		}
		s.Advantage = s.Reward + gamma*nextValue - s.Value + gamma*lambda*nextAdvantage
		s.Return = s.Value + s.Advantage
		nextValue, nextAdvantage = s.Value, s.Advantage
	}
}
