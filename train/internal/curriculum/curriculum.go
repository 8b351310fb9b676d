// Package curriculum chooses the levels that a learner trains on.
package curriculum

import "github.com/dashgym/dashgym/env"

// A Ticket names a training level in few enough bytes to save one for every game.
type Ticket struct {
	Seed  uint64 `json:"seed"`
	Stage int    `json:"stage,omitempty"`
	File  int    `json:"file,omitempty"`
}

// An Outcome is how the learner did on a level.
type Outcome struct {
	Ticket   Ticket
	Score    float64
	Counters []float64
	Priority float64 // the mean absolute advantage of its decisions
}

// A Curriculum chooses the levels. Its exported fields are saved with the run.
type Curriculum interface {
	// Pick turns random bits into the next level. All workers call Pick and Level, so they change nothing.
	Pick(random uint64) Ticket
	Level(t Ticket) env.Level
	// Learn takes in the episodes of a rollout, after which the run has made the given steps, and adds its metrics.
	Learn(outcomes []Outcome, steps int64, metrics map[string]float64)
	// Stage names the current stage, if there are stages.
	Stage() string
}

// None is no curriculum: every episode is on a new level.
func None(game env.Definition) Curriculum { return &fresh{game} }

type fresh struct{ game env.Definition }

func (f *fresh) Pick(random uint64) Ticket                { return Ticket{Seed: f.game.TrainingSeed(random)} }
func (*fresh) Level(t Ticket) env.Level                   { return env.Level{Seed: t.Seed} }
func (*fresh) Learn([]Outcome, int64, map[string]float64) {}
func (*fresh) Stage() string                              { return "" }
