package jsdash

import (
	"slices"

	"github.com/dashgym/dashgym/env"
)

// Name is the game's name on the command line and in checkpoints.
const Name = "jsdash"

func init() { env.Register(Definition()) }

// Definition describes the game to trainers and evaluators.
func Definition() env.Definition {
	return env.Definition{
		Name:    Name,
		Summary: "Hola's 2017 Boulder Dash contest: kill the butterflies, then take the diamonds in one streak",
		New: func(settings env.Settings) (env.Game, error) {
			game, err := New(settings)
			if err != nil {
				return nil, err
			}
			return game, nil
		},
		Options:       slices.Clone(options),
		Training:      env.Settings{"patience": "200"},
		Stages:        stages(),
		OfficialSeeds: slices.Clone(officialSeeds),
		Standings:     slices.Clone(standings),
		Replay:        replay,
	}
}

func stages() []env.Stage {
	small := env.Settings{"width": "16", "height": "12", "butterflies": "0", "patience": "60"}
	return []env.Stage{
		{
			Name: "safe", Metric: "diamonds_collected", Promote: 5, MaxSteps: 300_000,
			Settings: small.With(env.Settings{"space": "10", "dirt": "75", "brick": "10", "diamond": "5"}),
		},
		{Name: "boulders", Metric: "diamonds_collected", Promote: 5, MaxSteps: 300_000, Settings: small},
		{
			Name: "streaks", Metric: "longest_streak", Promote: 14, MaxSteps: 500_000,
			Settings: small.With(env.Settings{"width": "30", "height": "18"}),
		},
		{
			Name: "butterfly", Metric: "butterflies_killed", Promote: 0.7, MaxSteps: 2_000_000,
			Settings: small.With(env.Settings{"butterflies": "1", "patience": "150"}),
		},
		{Name: "contest"},
	}
}
