package agents

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// Dice give a player its random numbers. They are seeded from its first observation, so that a game repeats without
// the player knowing the level's seed, and use 32-bit arithmetic, so that exported bots can roll the same.
type Dice struct {
	state  uint32
	seeded bool
}

// Roll returns a number in [0, 1). Only the features of the first call matter.
func (d *Dice) Roll(features []env.Feature) float64 {
	if !d.seeded {
		d.seeded = true
		for _, feature := range features {
			d.state = scramble(d.state + uint32(feature) + 1)
		}
	}
	d.state += 0x9e3779b9
	return float64(scramble(d.state)) / (1 << 32)
}

// rollFor is Roll, unless the game seeds each decision itself.
func (d *Dice) rollFor(game env.Observer, seat int, features []env.Feature) float64 {
	if f, ok := game.(env.Fingerprinter); ok {
		return hashrand.Float64(f.Fingerprint(seat))
	}
	return d.Roll(features)
}

// scramble is MurmurHash3's finaliser.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}
