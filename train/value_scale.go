package train

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn"
)

// leastDeviation stands in for 0, so that a new network expects nothing, however small the game's rewards are.
const leastDeviation = 1e-20

// returnStatistics are the units in which the network learns the value: it stands for Mean plus so many deviations.
// In the game's own units, large errors would drown the policy's gradient, and small ones would teach nothing.
type returnStatistics struct {
	Weight   float64 `json:"weight"` // of the samples so far, which fades
	Mean     float64 `json:"mean"`
	Variance float64 `json:"variance"` // of the returns about Mean
}

// learn takes in a rollout's returns and their mean excess over the values, and gives the network the new units.
// trained says that the network did not start from nothing.
func (r *returnStatistics) learn(returns moments, bias float64, network *nn.Network, trained bool) {
	mean, variance, n, first := returns.mean(), returns.variance(), returns.count, r.Weight == 0
	r.Weight = r.Weight*max(0.95, 1-n/20_000) + n // some twenty updates, or more if they are small
	switch {
	case first && trained:
		r.Mean, r.Variance = mean, variance
		network.RescaleValue(r.scale())
		return
	case first:
		// With the returns above the mean, the head's weights learn to be positive, so that unfamiliar states, which
		// excite the network more, look promising. Below it, the policy would shun them and never find a rare reward.
		r.Mean = mean - math.Sqrt(variance)
	default:
		// The mean follows the value's bias. Following the returns would move the value whenever other states are met.
		r.Mean += bias * max(n/r.Weight, n/(n+256))
	}
	r.Variance += n / r.Weight * (variance + (mean-r.Mean)*(mean-r.Mean) - r.Variance)
	network.SetValueScale(r.scale())
}

func (r *returnStatistics) scale() (mean, deviation float32) {
	// A deviation much smaller than the mean would be lost in the mean's rounding.
	return float32(r.Mean), float32(max(math.Sqrt(r.Variance), 1e-4*math.Abs(r.Mean), leastDeviation))
}
