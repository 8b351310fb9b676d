package train

import (
	"reflect"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/toy"
)

func TestLearnabilityFollowsTheLearnerAndResumesExactly(t *testing.T) {
	game := toy.Definition()
	config := small(game, 150)
	config.Curriculum, config.Ranges, config.Set = "learnability", env.Settings{"rooms": "1..8"}, env.Settings{"rooms": "8"}
	config.LearningRate, config.ValidationSeeds = 0.01, 100
	whole, stopped := t.TempDir(), t.TempDir()
	trainUntil(t, whole, game, config, 0)
	trainUntil(t, stopped, game, config, 9*update)
	trainUntil(t, stopped, game, must(SavedConfig(stopped, game)), 0)
	lines := logged(t, whole)
	if !reflect.DeepEqual(lines, logged(t, stopped)) {
		t.Error("the metrics of a stopped run differ")
	}
	least := 8.0
	for _, line := range lines {
		least = min(least, line["task_rooms"].(float64))
	}
	if last := lines[len(lines)-1]; least > 3 || last["task_rooms"].(float64) < least+1.5 || last["validation_score"].(float64) < 0.7 {
		t.Errorf("the tasks went down to %v rooms, and it ends with %v", least, last)
	}
}

func TestRangesAreDrawnEvenlyWithBothEnds(t *testing.T) {
	game := toy.Definition()
	for _, curriculum := range []string{"ranges", "stages"} {
		dir, config := t.TempDir(), small(game, 8)
		config.Curriculum, config.Ranges, config.RangeShare, config.LearningRate = curriculum, env.Settings{"rooms": "1..2"}, 1, 0
		config.Stages = []env.Stage{{Name: "varied", Settings: config.Ranges}}
		trainUntil(t, dir, game, config, 0)
		mean := 0.0
		for _, line := range logged(t, dir) {
			mean += line["score"].(float64) / 8
		}
		if mean < 0.19 || mean > 0.26 { // random play passes one room in 3 games, and two in 9
			t.Errorf("%s: the mean score is %v", curriculum, mean)
		}
	}
}

func TestBadRangesAreRefused(t *testing.T) {
	for want, ranges := range map[string]env.Settings{
		"give --range": nil, "lower number first": {"rooms": "5..2"}, "from 1 to 8": {"rooms": "1..9"}, `rooms is ""`: {"rooms": "1.."},
		`the nearest is "rooms"`: {"room": "1..2"}, "cannot change": {"seats": "1..2"},
	} {
		config := small(toy.Definition(), 1)
		config.Curriculum, config.Ranges = "learnability", ranges
		wantError(t, config.Check(toy.Definition()), want)
	}
}
