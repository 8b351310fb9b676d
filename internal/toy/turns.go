package toy

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

const nimStones = 21

// Nim is a game in which each player in turn takes one, two or three stones, and whoever takes the last wins 1.
// With two players, a multiple of four is a lost position.
type Nim struct {
	Players, Stones int
	Loss            float32 // the reward of the others
	turn            int
}

// Spec implements [env.Game].
func (n *Nim) Spec() env.Spec {
	return env.Spec{Name: "nim", Seats: n.Players, Actions: 3, Features: nimStones + 1, MaxActive: 1, FeatureVersion: 1}
}

// Reset implements [env.Game].
func (n *Nim) Reset(env.Level) error { n.Stones, n.turn = nimStones, 0; return nil }

// Acting implements [env.TurnTaker].
func (n *Nim) Acting(seat int) bool { return seat == n.turn }

// Observe implements [env.Game].
func (n *Nim) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	for action := range legal {
		legal[action] = action < n.Stones
	}
	return append(features[:0], env.Feature(n.Stones))
}

// Step implements [env.Game].
func (n *Nim) Step(actions []int, rewards []float32) env.Status {
	clear(rewards)
	if n.Stones = max(0, n.Stones-1-actions[n.turn]); n.Stones > 0 {
		n.turn = (n.turn + 1) % n.Players
		return env.Running
	}
	for seat := range rewards {
		rewards[seat] = n.Loss
	}
	rewards[n.turn] = 1
	return env.Terminated
}

// Score implements [env.Game].
func (n *Nim) Score(seat int) float64 {
	if n.Stones == 0 && seat == n.turn {
		return 1
	}
	return 0
}

// CopyTo implements [env.Copier].
func (n *Nim) CopyTo(env.Game) env.Game { return new(*n) }

// Key implements [env.Copier].
func (n *Nim) Key() uint64 { return uint64(n.Stones*n.Players + n.turn) }

// Look is the action of [Gamble] that shows the coin. The others guess it.
const Look = 2

// Gamble is a game of guessing a hidden coin, for 1 or -1. The player may first look at it, for 0.25.
type Gamble struct {
	coin   int
	looked bool
	score  float32
}

// Spec implements [env.Game].
func (*Gamble) Spec() env.Spec {
	return env.Spec{Name: "gamble", Seats: 1, Actions: 3, Features: 3, MaxActive: 1, FeatureVersion: 1}
}

// Reset implements [env.Game].
func (g *Gamble) Reset(level env.Level) error {
	*g = Gamble{}
	g.Redraw(0, level.Seed)
	return nil
}

// Observe implements [env.Game].
func (g *Gamble) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	if legal[0], legal[1], legal[Look] = true, true, !g.looked; g.looked {
		return append(features[:0], env.Feature(g.coin))
	}
	return append(features[:0], Look)
}

// Step implements [env.Game].
func (g *Gamble) Step(actions []int, rewards []float32) env.Status {
	status := env.Terminated
	switch {
	case actions[0] == Look && !g.looked:
		g.looked, rewards[0], status = true, -0.25, env.Running
	case actions[0] == g.coin:
		rewards[0] = 1
	default:
		rewards[0] = -1
	}
	g.score += rewards[0]
	return status
}

// Score implements [env.Game].
func (g *Gamble) Score(int) float64 { return float64(g.score) }

// CopyTo implements [env.Copier].
func (g *Gamble) CopyTo(env.Game) env.Game { return new(*g) }

// Key implements [env.Copier].
func (*Gamble) Key() uint64 { return 0 }

// Redraw implements [env.Redrawer].
func (g *Gamble) Redraw(_ int, seed uint64) {
	if !g.looked {
		g.coin = int(hashrand.Uint64(seed) % 2)
	}
}
