// Package eval scores agents on fixed levels, by the game's own score.
package eval

import (
	"context"
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
)

// An Episode is the result of playing one level.
type Episode struct {
	Seed     *uint64            `json:"seed,omitempty"`
	Level    string             `json:"level,omitempty"`
	Score    float64            `json:"score"`
	Steps    int                `json:"steps"`
	Counters map[string]float64 `json:"counters,omitempty"`
	Dropped  *int               `json:"dropped,omitempty"` // frames, in real time
	Error    string             `json:"error,omitempty"`   // why a bot failed
	*Rivalry                    // in games with several sides

	Thinking []float64 `json:"-"` // milliseconds for each answer, in real time
	Record   any       `json:"-"`
}

// A Contestant plays whole levels, several at once. A bot's failure belongs in [Episode.Error]; an error return stops
// the evaluation.
type Contestant interface {
	Play(ctx context.Context, level env.Level) (Episode, error)
}

// Run plays every level to its end and returns the episodes in the order of the levels.
func Run(ctx context.Context, contestant Contestant, levels []env.Level, workers int) (*Result, error) {
	if len(levels) == 0 {
		return nil, errors.New("there are no levels to play")
	}
	episodes := make([]Episode, len(levels))
	err := parallel.Each(len(levels), workers, func(i int) (err error) {
		level := levels[i]
		if episodes[i], err = contestant.Play(ctx, level); err != nil {
			return fmt.Errorf("%v: %w", level, err)
		}
		if level.Text == "" {
			episodes[i].Seed = &level.Seed
		} else {
			episodes[i].Level = level.Name
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return summarise(episodes), nil
}

// Counters returns a seat's counters by name, or nil if the game keeps none.
func Counters(game env.Game, seat int) map[string]float64 {
	counter, ok := game.(env.Counter)
	if !ok {
		return nil
	}
	names := game.Spec().Counters
	values := make([]float64, len(names))
	counter.Count(seat, values)
	counters := make(map[string]float64, len(names))
	for i, name := range names {
		counters[name] = values[i]
	}
	return counters
}
