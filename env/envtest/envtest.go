// Package envtest checks that a game keeps the contract of package env. A game's tests start with
//
//	if err := envtest.Check(mygame.Definition(), nil); err != nil {
//		t.Fatal(err)
//	}
package envtest

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

const (
	episodes = 8
	maxSteps = 1_000_000
)

// Check plays random episodes with the given settings, and one in each of the game's stages, and returns the first
// breach of the contract that it finds.
func Check(def env.Definition, settings env.Settings) error {
	used, err := def.New(settings)
	if err != nil {
		return err
	}
	if err := checkSpec(def, used.Spec()); err != nil {
		return err
	}
	var levels []env.Level
	for seed := range uint64(episodes) {
		levels = append(levels, env.Level{Seed: seed})
	}
	for _, stage := range def.Stages {
		levels = append(levels, env.Level{Seed: episodes, Settings: def.Training.With(stage.Settings)})
	}
	for _, level := range levels {
		fresh, err := def.New(settings)
		if err == nil {
			err = checkEpisode(def, used, fresh, level)
		}
		if err != nil {
			return fmt.Errorf("%s, %v, settings %v: %w", def.Name, level, level.Settings, err)
		}
	}
	return nil
}

func checkSpec(def env.Definition, spec env.Spec) error {
	switch {
	case spec.Name != def.Name:
		return fmt.Errorf("the definition is named %q and the spec %q", def.Name, spec.Name)
	case min(spec.Seats, spec.Actions, spec.Features, spec.MaxActive, spec.FeatureVersion) < 1:
		return fmt.Errorf("every number in the spec must be at least 1: %+v", spec)
	case spec.Features > math.MaxUint16+1:
		return fmt.Errorf("%d features cannot all be numbered", spec.Features)
	}
	for _, option := range def.Options {
		if err := def.Options.Check(env.Settings{option.Name: option.Default}); err != nil {
			return fmt.Errorf("a default is not allowed: %w", err)
		}
	}
	return nil
}

// A view is all that can be seen of a game after a step.
type view struct {
	seen    []env.Observation
	scores  []float64
	rewards []float32
	status  env.Status
}

// checkEpisode plays the same actions in a game that has been used before, in a new one and, if there can be one,
// in a copy made at each step. All must go alike.
func checkEpisode(def env.Definition, used, fresh env.Game, level env.Level) error {
	if err := errors.Join(used.Reset(level), fresh.Reset(level)); err != nil {
		return err
	}
	spec, random := used.Spec(), hashrand.New(level.Seed)
	var history [][]int
	var twin env.Game
	for now := look(used); ; {
		if err := now.check(spec); err != nil {
			return fmt.Errorf("after %d steps: %w", len(history), err)
		}
		if now.status != env.Running {
			return checkExtras(def, used, history)
		}
		if len(history) == maxSteps {
			return fmt.Errorf("the episode has not ended after %d steps", maxSteps)
		}
		actions := make([]int, spec.Seats)
		for seat, seen := range now.seen {
			actions[seat] = random.IntN(spec.Actions)
			for sloppy := random.IntN(20) == 0; seen.Acting && !sloppy && !seen.Legal[actions[seat]]; {
				actions[seat] = random.IntN(spec.Actions)
			}
		}
		history = append(history, actions)
		var copied *view
		if copier, ok := used.(env.Copier); ok {
			twin = copier.CopyTo(twin)
			copied = new(step(twin, actions))
		}
		if now = step(used, actions); !reflect.DeepEqual(now, step(fresh, actions)) {
			return fmt.Errorf("step %d: the same level and actions went differently in two games", len(history))
		}
		if copied != nil && !reflect.DeepEqual(now, *copied) {
			return fmt.Errorf("step %d: a copy went differently from its original", len(history))
		}
	}
}

func look(game env.Game) view {
	var v view
	for seat := range game.Spec().Seats {
		seen := env.NewObservation(game.Spec())
		seen.Read(game, seat)
		v.seen, v.scores = append(v.seen, seen), append(v.scores, game.Score(seat))
	}
	return v
}

func step(game env.Game, actions []int) view {
	const unset = math.MaxFloat32
	rewards := slices.Repeat([]float32{unset}, len(actions))
	status := game.Step(actions, rewards)
	v := look(game)
	v.rewards, v.status = rewards, status
	return v
}

func (v view) check(spec env.Spec) error {
	acting := false
	for seat, seen := range v.seen {
		switch {
		case len(seen.Features) > spec.MaxActive:
			return fmt.Errorf("seat %d has %d active features, but MaxActive is %d", seat, len(seen.Features), spec.MaxActive)
		case len(seen.Features) > 0 && int(slices.Max(seen.Features)) >= spec.Features:
			return fmt.Errorf("seat %d has feature %d, but there are %d", seat, slices.Max(seen.Features), spec.Features)
		case v.status == env.Running && seen.Acting && !slices.Contains(seen.Legal, true):
			return fmt.Errorf("seat %d must act and has no legal action", seat)
		case v.rewards != nil && !(math.Abs(float64(v.rewards[seat])) < math.MaxFloat32):
			return fmt.Errorf("seat %d's reward is not set, or not finite", seat)
		}
		acting = acting || seen.Acting
	}
	if v.status == env.Running && !acting {
		return errors.New("the episode goes on but no seat is acting")
	}
	return nil
}
