package train

import "math"

// ppoLoss is the clipped surrogate objective of Schulman et al. (2017), on advantages normalised over the rollout.
func ppoLoss(samples []sample, clip float32) policyLoss {
	mean, deviation := advantageSpread(samples)
	return func(s *sample, probs, logProbs, dLogits []float32, sums *lossSums) float32 {
		advantage := (s.advantage - mean) / deviation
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
