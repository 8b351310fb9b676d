package toy

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

var delayOption = env.Option{Name: "delay", Default: "10", Min: 1, Max: 1000, Whole: true}

// TMaze shows a cue, left or right, in its first step only. The turn that is taken delay steps later scores 1 if it
// matches the cue, so a policy with no memory scores 0.5. The place can be seen as a feature or as one-hot values.
func TMaze() env.Definition {
	return env.Definition{
		Name: "tmaze", Options: env.Options{delayOption},
		New: func(settings env.Settings) (env.Game, error) { return &tMaze{settings: settings}, nil },
	}
}

var tMazePlaces = []string{"cue left", "cue right", "corridor", "junction"}

type tMaze struct {
	settings         env.Settings
	cue, delay, step int
	score            float64
}

func (*tMaze) Spec() env.Spec {
	return env.Spec{
		Name: "tmaze", Seats: 1, Actions: 2, Features: len(tMazePlaces), MaxActive: 1, FeatureVersion: 1,
		Values: len(tMazePlaces), Inputs: env.Features, FeatureNames: tMazePlaces, ValueNames: tMazePlaces,
	}
}

func (t *tMaze) Reset(level env.Level) error {
	delay := int(delayOption.Number(t.settings, level.Settings))
	*t = tMaze{settings: t.settings, cue: int(hashrand.Uint64(level.Seed) % 2), delay: delay}
	return nil
}

func (t *tMaze) place() int {
	switch t.step {
	case 0:
		return t.cue
	case t.delay:
		return 3
	}
	return 2
}

func (t *tMaze) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	legal[0], legal[1] = true, true
	return append(features[:0], env.Feature(t.place()))
}

func (t *tMaze) Values(_ int, values []float32) {
	clear(values)
	values[t.place()] = 1
}

func (t *tMaze) Step(actions []int, rewards []float32) env.Status {
	rewards[0] = 0
	if t.step++; t.step <= t.delay {
		return env.Running
	}
	if actions[0] == t.cue {
		t.score, rewards[0] = 1, 1
	}
	return env.Terminated
}

func (t *tMaze) Score(int) float64        { return t.score }
func (t *tMaze) CopyTo(env.Game) env.Game { return new(*t) }
func (t *tMaze) Key() uint64              { return uint64(t.step) }
