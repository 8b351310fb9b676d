package eval

import (
	"context"

	"github.com/dashgym/dashgym/env"
)

// A Table is the result of a round robin. In row i and column j, one side of entrant i met entrant j on all the others.
type Table struct {
	Game     string      `json:"game"`
	Agents   []string    `json:"agents"`
	WinRates [][]float64 `json:"win_rates"`
	Means    [][]float64 `json:"means"`
	Ratings  []float64   `json:"ratings"` // Elo points, with the first entrant at 0
}

// RoundRobin has each bot play the levels against each, itself included. like gives all but the bots of the games.
func RoundRobin(ctx context.Context, like Local, bots []Bot, levels []env.Level, workers int) (*Table, error) {
	t := &Table{Game: like.Game.Name, Ratings: make([]float64, len(bots))}
	var meetings []Meeting
	for i := range bots {
		t.WinRates, t.Means = append(t.WinRates, make([]float64, len(bots))), append(t.Means, make([]float64, len(bots)))
		for j := range bots {
			like.Bot, like.Against = bots[i], bots[j]
			result, err := Run(ctx, like, levels, workers)
			if err != nil {
				return nil, err
			}
			t.WinRates[i][j], t.Means[i][j] = result.WinRate, result.Mean
			if games := float64(len(levels)); i != j {
				meetings = append(meetings, Meeting{A: i, B: j, Wins: result.WinRate * games, Games: games})
			}
		}
	}
	Rate(t.Ratings, meetings, 10_000)
	return t, nil
}
