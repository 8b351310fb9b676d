// Package toy holds tiny games for tests, whose best play is known.
package toy

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// Doors is how many actions a [Maze] has.
const Doors = 4

var (
	roomsOption = env.Option{Name: "rooms", Default: "4", Min: 1, Max: 8, Whole: true}
	cutOption   = env.Option{Name: "cut", Default: "0", Max: 100, Whole: true}
	prizeOption = env.Option{Name: "prize", Default: "1", Max: 1e39}
	seatsOption = env.Option{Name: "seats", Default: "1", Min: 1, Max: 4, Whole: true, Fixed: true}
	options     = env.Options{roomsOption, cutOption, prizeOption, seatsOption}
)

// A Maze is a row of rooms. A sign in each names a door, and the door after that one leads on. The door before it is
// locked, and the others end the game. Only the last room pays, so the best policy scores 1 and a random one 3^-rooms.
// With several seats, they take turns. The setting cut truncates an episode.
type Maze struct {
	settings   env.Settings
	seed       uint64
	rooms, cut int
	room       int
	score      float64
}

// Definition describes the maze.
func Definition() env.Definition {
	return env.Definition{
		Name: "maze", Options: options,
		New: func(settings env.Settings) (env.Game, error) {
			return &Maze{settings: settings}, options.Check(settings)
		},
		Stages: []env.Stage{{Name: "short", Settings: env.Settings{"rooms": "1"}, Promote: 0.8}, {Name: "long"}},
	}
}

// Spec implements [env.Game].
func (m *Maze) Spec() env.Spec {
	return env.Spec{
		Name: "maze", Seats: int(seatsOption.Number(m.settings)), Actions: Doors,
		Features: Doors + 9, MaxActive: 2, FeatureVersion: 1,
	}
}

// Reset implements [env.Game].
func (m *Maze) Reset(level env.Level) error {
	number := func(o env.Option) int { return int(o.Number(m.settings, level.Settings)) }
	*m = Maze{settings: m.settings, seed: level.Seed, rooms: number(roomsOption), cut: number(cutOption)}
	return nil
}

func (m *Maze) sign() int { return int(hashrand.Uint64(m.seed, uint64(m.room)) % Doors) }

// Best is the action that leads on.
func (m *Maze) Best() int { return (m.sign() + 1) % Doors }

// Observe implements [env.Game]. The features are the sign, and Doors plus the room's number.
func (m *Maze) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	for door := range legal {
		legal[door] = (door+1)%Doors != m.sign()
	}
	return append(features[:0], env.Feature(m.sign()), env.Feature(Doors+m.room))
}

// Acting implements [env.TurnTaker].
func (m *Maze) Acting(seat int) bool { return seat == m.room%m.Spec().Seats }

// Step implements [env.Game].
func (m *Maze) Step(actions []int, rewards []float32) env.Status {
	clear(rewards)
	right := actions[m.room%len(actions)] == m.Best()
	m.room++
	switch {
	case !right:
		return env.Terminated
	case m.room == m.rooms:
		m.score, rewards[0] = 1, float32(prizeOption.Number(m.settings))
		return env.Terminated
	case m.room == m.cut:
		return env.Truncated
	}
	return env.Running
}

// Score implements [env.Game].
func (m *Maze) Score(int) float64 { return m.score }

// CopyTo implements [env.Copier].
func (m *Maze) CopyTo(env.Game) env.Game { return new(*m) }

// Key implements [env.Copier]. It includes the seed, since all players may know the signs in advance.
func (m *Maze) Key() uint64 { return hashrand.Uint64(m.seed, uint64(m.room)) }
