package train

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// ppoLoss is the clipped surrogate objective of Schulman et al. (2017), on advantages normalised over the rollout.
func ppoLoss(samples []sample, clip float32) policyLoss {
	advantages := make([]float64, len(samples))
	for i := range samples {
		advantages[i] = float64(samples[i].advantage)
	}
	mean, deviation := stat.PopMeanStdDev(advantages, nil)
	shift, scale := float32(mean), float32(1/(deviation+1e-8))

	return func(s *sample, probs, logProbs, dLogits []float32, sums *lossSums) float32 {
		advantage := (s.advantage - shift) * scale
		ratio := float32(math.Exp(float64(logProbs[s.action] - s.logProb)))
		clipped := min(max(ratio, 1-clip), 1+clip)
		if clipped != ratio {
			sums.clipped++
		}
		if clipped*advantage < ratio*advantage {
			return -clipped * advantage // a constant, with no gradient
		}
		for a, p := range probs {
			dLogits[a] += ratio * advantage * p
		}
		dLogits[s.action] -= ratio * advantage
		return -ratio * advantage
	}
}
