package train

import "github.com/dashgym/dashgym/env"

// A ticket names a training level in few enough bytes to save one for every game.
type ticket struct {
	Seed  uint64 `json:"seed"`
	Stage int    `json:"stage,omitempty"`
	File  int    `json:"file,omitempty"`
}

// A curriculum chooses the levels. Its exported fields are saved with the run.
type curriculum interface {
	// pick turns random bits into the next level. All workers call pick and level, so they change nothing.
	pick(random uint64) ticket
	level(t ticket) env.Level
	// learn takes in the episodes of a rollout, after which the run has made the given steps.
	learn(episodes []episode, steps int64, metrics Metrics)
	// stage names the current stage, if there are stages.
	stage() string
}

func newCurriculum(config *Config, game env.Definition, spec env.Spec) curriculum {
	switch config.Curriculum {
	case "stages":
		return &stages{config: config, game: game, counters: spec.Counters}
	case "replay":
		return &levelReplay{fresh: fresh{game}, config: config}
	}
	return &fresh{game}
}

// fresh is no curriculum: every episode is on a new level.
type fresh struct{ game env.Definition }

func (f *fresh) pick(random uint64) ticket     { return ticket{Seed: f.game.TrainingSeed(random)} }
func (*fresh) level(t ticket) env.Level        { return env.Level{Seed: t.Seed} }
func (*fresh) learn([]episode, int64, Metrics) {}
func (*fresh) stage() string                   { return "" }
