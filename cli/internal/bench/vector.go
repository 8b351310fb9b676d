package bench

import (
	"context"
	"runtime"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

const vectorSeats = 256

// Vector times random actions, with their observations, in as many games as make about 256 seats.
func Vector(ctx context.Context, game env.Definition) (Comparison, error) {
	instance, err := game.New(nil)
	if err != nil {
		return Comparison{}, err
	}
	spec, random := instance.Spec(), hashrand.New()
	games := max(2, vectorSeats/spec.Seats)
	actions := make([]int, games*spec.Seats)
	var measurements []measurement
	for _, workers := range []int{runtime.GOMAXPROCS(0), 1} {
		vector, err := env.NewVector(env.VectorConfig{Game: game, Games: games, Workers: workers})
		if err != nil {
			return Comparison{}, err
		}
		defer vector.Close()
		if _, err := vector.Reset(); err != nil {
			return Comparison{}, err
		}
		measurements = append(measurements, repeating(func() (int, error) {
			for i := range actions {
				actions[i] = random.IntN(spec.Actions)
			}
			_, err := vector.Step(actions)
			return games, err
		}))
	}
	return Comparison{Name: "vector", Unit: "steps/s", Peer: "one worker instead of all"}.compare(ctx, 5, measurements[0], measurements[1])
}
