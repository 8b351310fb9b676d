package toy

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// stakes[a][b] is what playing a wins against b.
var stakes = [3][3]float64{{0, -1, 2}, {1, 0, -1}, {-2, 1, 0}}

// Roshambo is one throw of rock, paper, scissors in which rock against scissors is for double stakes.
// Its only equilibrium is to throw them a quarter, a half and a quarter of the time.
func Roshambo() env.Definition {
	return env.Definition{Name: "roshambo", New: func(env.Settings) (env.Game, error) { return new(roshambo), nil }}
}

type roshambo struct {
	seed   uint64
	scores [2]float64
}

func (*roshambo) Spec() env.Spec {
	return env.Spec{Name: "roshambo", Seats: 2, Actions: 3, Features: 1, MaxActive: 1, FeatureVersion: 1}
}

func (r *roshambo) Reset(level env.Level) error {
	*r = roshambo{seed: level.Seed}
	return nil
}

func (*roshambo) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	copy(legal, []bool{true, true, true})
	return append(features[:0], 0)
}

func (r *roshambo) Step(actions []int, rewards []float32) env.Status {
	for seat := range r.scores {
		r.scores[seat] = stakes[actions[seat]][actions[1-seat]]
		rewards[seat] = float32(r.scores[seat])
	}
	return env.Terminated
}

func (r *roshambo) Score(seat int) float64      { return r.scores[seat] }
func (r *roshambo) Fingerprint(seat int) uint64 { return hashrand.Uint64(r.seed, uint64(seat)) }
