package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
)

// leastDeviation stands in for 0, so that a new network expects nothing, however small the game's rewards are.
const leastDeviation = 1e-20

// returnStatistics are the running mean and variance of the value's targets. The network learns the targets in those
// units, since large errors would otherwise drown the policy's gradient, and small ones would teach nothing.
type returnStatistics struct {
	Weight   float64 `json:"weight"` // of the samples so far, which fades
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"`
}

// learn takes in a rollout's returns.
func (r *returnStatistics) learn(samples int, mean, variance float64) {
	// The memory is some twenty updates long, or more if they are small.
	n := float64(samples)
	r.Weight = r.Weight*max(0.95, 1-n/20_000) + n
	share, shift := n/r.Weight, mean-r.Mean
	r.Mean += share * shift
	r.Variance = (1-share)*(r.Variance+share*shift*shift) + share*variance
}

func (r *returnStatistics) scale() (mean, deviation float32) {
	// A deviation much smaller than the mean would be lost in the mean's rounding.
	return float32(r.Mean), float32(max(math.Sqrt(r.Variance), 1e-4*math.Abs(r.Mean), leastDeviation))
}

// apply gives the network the present scale. A trained network keeps its outputs, as in PopArt (van Hasselt et al., 2016).
func (r *returnStatistics) apply(network *nn.Network, trained bool) {
	if trained {
		network.RescaleValue(r.scale())
	} else {
		network.SetValueScale(r.scale())
	}
}
