package train

import (
	"maps"
	"math"

	"github.com/dashgym/dashgym/train/internal/rollout"
)

// Metrics are the figures of one update, by name. docs/training.md lists them.
type Metrics map[string]float64

// describeEpisodes adds the figures of the episodes that ended in a rollout.
func (m Metrics) describeEpisodes(episodes []rollout.Episode, counters []string) {
	n := float64(len(episodes))
	if m["episodes"] = n; n == 0 {
		return
	}
	var score, steps, rewards float64
	counts := make([]float64, len(counters))
	for _, e := range episodes {
		score, steps, rewards = score+e.Score, steps+float64(e.Steps), rewards+e.Return
		for i := range counts {
			counts[i] += e.Counters[i]
		}
	}
	for i, name := range counters {
		m[name] = counts[i] / n
	}
	m["score"], m["episode_length"], m["return"] = score/n, steps/n, rewards/n
}

// describeGain adds, for a run that trains a reply to one opponent, the score above the mean of all the sides.
func (m Metrics) describeGain(c *Config, episodes []rollout.Episode) {
	if len(c.Opponents) != 1 || c.SelfShare+c.PastShare > 0 {
		return
	}
	for _, e := range episodes {
		m["gain"] += (e.Score - e.Fair) / float64(len(episodes))
	}
}

// dropNotFinite leaves what JSON can hold.
func (m Metrics) dropNotFinite() {
	maps.DeleteFunc(m, func(_ string, value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) })
}

// dropRatios is for an update whose actions the policy did not choose, so that it cannot be said how far it has moved.
func (m Metrics) dropRatios() {
	delete(m, "kl")
	delete(m, "clip_fraction")
}
