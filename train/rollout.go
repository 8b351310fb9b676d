package train

import (
	"gonum.org/v1/gonum/stat"

	"github.com/dashgym/dashgym/env"
)

// A sample is one decision.
type sample struct {
	features []env.Feature
	legal    []bool
	action   int
	logProb  float32
	value    float32
	reward   float32
	status   env.Status
	// after is the value of the state that the step led to, where the next sample does not show that state:
	// at the end of a truncated episode, and at the end of the rollout.
	after   float32
	episode int // how many of its game's episodes had ended in the rollout before it

	advantage float32
	target    float32 // for the value
	label     *label  // in expert iteration, if the search ran here
}

// An episode is one that ended in the last rollout.
type episode struct {
	opponent int     // in the league, if there is one
	win      float64 // against it
	ticket   ticket
	steps    int
	score    float64
	counters []float64
	surprise float64 // the mean size of its advantages
}

// A rollout is what the games did between two updates.
type rollout struct {
	samples  []sample  // in the order of game, seat and step
	episodes []episode // in the order of game and step
}

// estimateAdvantages is generalised advantage estimation over one seat's consecutive samples.
func estimateAdvantages(samples []sample, gamma, lambda float32) {
	nextValue, nextAdvantage := samples[len(samples)-1].after, float32(0)
	for t := len(samples) - 1; t >= 0; t-- {
		s := &samples[t]
		switch s.status {
		case env.Terminated:
			nextValue, nextAdvantage = 0, 0
		case env.Truncated: // the game would have gone on, so its last state is still worth something
			nextValue, nextAdvantage = s.after, 0
		case env.Running:
		}
		s.advantage = s.reward + gamma*nextValue - s.value + gamma*lambda*nextAdvantage
		s.target = s.value + s.advantage
		nextValue, nextAdvantage = s.value, s.advantage
	}
}

// advantageSpread returns the mean of the advantages and their standard deviation, which is never quite 0.
func advantageSpread(samples []sample) (mean, deviation float32) {
	advantages := make([]float64, len(samples))
	for i := range samples {
		advantages[i] = float64(samples[i].advantage)
	}
	m, d := stat.PopMeanStdDev(advantages, nil)
	return float32(m), float32(d + 1e-8)
}
