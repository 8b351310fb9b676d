package train

import "math"

const (
	// floorEnds is the share of the budget by which the entropy's floor has fallen to 0.
	floorEnds = 0.9
	// boostRate is how much the entropy bonus grows in an update, for each unit by which the entropy is below its floor.
	boostRate = 0.1
)

// nextEntropyBoost returns what to add to the entropy bonus in the next update, to hold the policy's entropy above the
// run's floor. One bonus cannot suit all games: where rewards are rare, the advantages are mostly noise, and a policy
// that follows them stops exploring before it has found anything.
func nextEntropyBoost(boost, floor, done, entropy float64, samples []*Sample) float64 {
	// Some of the samples tell well enough how many actions are legal.
	var uniform, counted float64
	for i := 0; i < len(samples); i += 1 + len(samples)/256 {
		legal := 0
		for _, isLegal := range samples[i].Legal {
			if isLegal {
				legal++
			}
		}
		uniform, counted = uniform+math.Log(float64(legal)), counted+1
	}
	if uniform == 0 {
		return boost
	}
	return max(0, boost+boostRate*(floor*(1-done/floorEnds)-entropy/(uniform/counted)))
}
