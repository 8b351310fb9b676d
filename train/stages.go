package train

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// stages goes through named stages, moving on when the learner does well enough and mixing in the earlier ones.
type stages struct {
	config   *Config
	game     env.Definition
	counters []string

	Current int           `json:"current"`
	Since   int64         `json:"since"`   // the step at which it began
	Results []float64     `json:"results"` // of its latest episodes
	Files   [][]env.Level `json:"files"`   // each stage's, kept so that a run resumes whatever becomes of the files
}

// load reads the level files, and tries every stage so that a bad one fails now and not when it is reached.
func (s *stages) load(game env.Game) error {
	s.Files = make([][]env.Level, len(s.config.Stages))
	for i, stage := range s.config.Stages {
		for _, path := range stage.Levels {
			level, err := env.ReadLevel(path)
			if err != nil {
				return fmt.Errorf("stage %q: %w", stage.Name, err)
			}
			s.Files[i] = append(s.Files[i], level)
		}
		for file := range max(1, len(stage.Levels)) {
			level := s.level(ticket{Seed: env.FirstTrainingSeed, Stage: i, File: file})
			if err := game.Reset(level); err != nil {
				return fmt.Errorf("stage %q: %v: %w", stage.Name, level, err)
			}
		}
	}
	return nil
}

func (s *stages) pick(random uint64) ticket {
	t := ticket{Seed: s.game.TrainingSeed(random), Stage: s.Current}
	if s.Current > 0 && hashrand.Float64(random, 1) < s.config.StageMix {
		t.Stage = int(hashrand.Uint64(random, 2) % uint64(s.Current))
	}
	if files := len(s.Files[t.Stage]); files > 0 {
		t.File = int(hashrand.Uint64(random, 3) % uint64(files))
	}
	return t
}

func (s *stages) level(t ticket) env.Level {
	var level env.Level
	if files := s.Files[t.Stage]; len(files) > 0 {
		level = files[t.File]
	}
	level.Seed, level.Settings = t.Seed, s.config.Stages[t.Stage].Settings
	return level
}

func (s *stages) learn(episodes []episode, steps int64, metrics Metrics) {
	metrics["stage"] = float64(s.Current)
	if s.Current == len(s.config.Stages)-1 {
		return
	}
	stage := s.config.Stages[s.Current]
	counter := slices.Index(s.counters, stage.Metric)
	for _, e := range episodes {
		if e.ticket.Stage != s.Current {
			continue
		}
		result := e.score
		if counter >= 0 {
			result = e.counters[counter]
		}
		s.Results = append(s.Results, result)
	}
	window := s.config.StageWindow
	s.Results = s.Results[max(0, len(s.Results)-window):]
	judged := stage.Metric != "" || stage.Promote != 0
	passed := judged && len(s.Results) == window && stat.Mean(s.Results, nil) >= stage.Promote
	if passed || stage.MaxSteps > 0 && steps-s.Since >= stage.MaxSteps {
		s.Current, s.Since, s.Results = s.Current+1, steps, nil
	}
}

func (s *stages) stage() string { return s.config.Stages[s.Current].Name }
