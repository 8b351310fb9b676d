package rollout

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/toy"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/league"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// selfPlay returns the settings in which a new network takes every seat of the game.
func selfPlay(game env.Definition, settings env.Settings, horizon int) Config {
	spec := must(game.Make(settings)).Spec()
	config := Config{
		Game: game, Settings: settings, Seed: 1, Workers: 1, Horizon: horizon, Gamma: 0.5, Lambda: 0,
		Network: must(nn.New(nn.ShapeFor(spec, []int{16}, 0, ""), 1)), Curriculum: curriculum.None(game),
	}
	config.Network.SetValueScale(3, 1000) // so that different states have clearly different values
	if spec.Seats > 1 {
		config.League = league.New(league.Config{Spec: spec, SelfShare: 1})
	}
	return config
}

func valueOf(network *nn.Network, features ...env.Feature) float32 {
	return nn.NewEvaluator(network).Forward([][]env.Feature{features}).Value(0)
}

// relay is a game of turns whose only feature is the number of the step. Each step pays the seat that made it the
// step's number, and the other seat a hundred times that.
type relay struct{ step int }

const relaySteps = 9

var relayGame = env.Definition{Name: "relay", New: func(env.Settings) (env.Game, error) { return new(relay), nil }}

func (*relay) Spec() env.Spec {
	return env.Spec{Name: "relay", Seats: 2, Actions: 1, Features: relaySteps + 1, MaxActive: 1}
}
func (r *relay) Reset(env.Level) error { r.step = 0; return nil }
func (r *relay) Acting(seat int) bool  { return seat == r.step%2 }
func (*relay) Score(int) float64       { return 0 }

func (r *relay) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	legal[0] = true
	return append(features[:0], env.Feature(r.step))
}

func (r *relay) Step(_ []int, rewards []float32) env.Status {
	rewards[r.step%2], rewards[1-r.step%2] = float32(r.step), float32(100*r.step)
	if r.step++; r.step == relaySteps {
		return env.Terminated
	}
	return env.Running
}

func TestADecisionEarnsAllThatComesBeforeItsSeatsNextTurn(t *testing.T) {
	for horizon := 1; horizon <= 5; horizon++ {
		config, states := selfPlay(relayGame, nil, horizon), make([]GameState, 1)
		learned := 0
		for rollouts := range 4 * relaySteps {
			open := Restore // every time, since what is held over has to outlive the process too
			if rollouts == 0 {
				open = Start
			}
			played := must(must(open(config, states, 0)).Collect(0))
			learned += len(played.Samples)
			for _, s := range played.Samples {
				step := s.Features[0]
				want := float32(step)
				if step+1 < relaySteps {
					want += 100 * float32(step+1)
				}
				if step+2 < relaySteps {
					want += config.Gamma * valueOf(config.Network, step+2)
				}
				if math.Abs(float64(s.Return-want)) > 1e-3 {
					t.Fatalf("horizon %d: step %d has the return %v, want %v", horizon, step, s.Return, want)
				}
			}
			for _, e := range played.Episodes {
				if want := 101.0 * (relaySteps - 1) * relaySteps / 2 / 2; e.Return != want || e.Steps != relaySteps {
					t.Fatalf("horizon %d: an episode of %d steps returned %v, want %v", horizon, e.Steps, e.Return, want)
				}
			}
		}
		if made := 4 * relaySteps * horizon; learned+len(states[0].Waiting) != made {
			t.Errorf("horizon %d: of %d decisions, %d were learned from and %d wait", horizon, made, learned, len(states[0].Waiting))
		}
	}
}

func TestAnEpisodesPriorityIsTheMeanOverItsSamples(t *testing.T) {
	played := must(must(Start(selfPlay(toy.Roshambo(), nil, 2), make([]GameState, 1), 0)).Collect(0))
	want := (math.Abs(float64(played.Samples[0].Advantage)) + math.Abs(float64(played.Samples[1].Advantage))) / 2
	if len(played.Samples) != 2 || played.Episodes[0].Priority != want {
		t.Errorf("one step of two seats has the priority %v, want %v", played.Episodes[0].Priority, want)
	}
}

func TestAdvantagesStopAtEndingsAndBootstrapCutOffs(t *testing.T) {
	samples := []Sample{
		{Reward: 1, Value: 2},
		{Reward: 1, Value: 4, Status: env.Terminated, Bootstrap: 100},
		{Reward: 1, Value: 8, Status: env.Truncated, Bootstrap: 16},
		{Reward: 1, Value: 32, Bootstrap: 64},
	}
	estimateAdvantages(samples, 0.5, 0.5)
	for i, want := range []float32{1 + 0.5*4 - 2 + 0.25*-3, 1 - 4, 1 + 0.5*16 - 8, 1 + 0.5*64 - 32} {
		if s := samples[i]; s.Advantage != want || s.Return != s.Value+want {
			t.Errorf("sample %d: advantage %v and return %v, want the advantage %v", i, s.Advantage, s.Return, want)
		}
	}
}

func TestACutOffIsValuedByItsOwnLastState(t *testing.T) {
	config := selfPlay(toy.Definition(), env.Settings{"cut": "1"}, 16)
	var secondRooms []float32
	for sign := range env.Feature(toy.Doors) {
		secondRooms = append(secondRooms, valueOf(config.Network, sign, toy.Doors+1))
	}
	cut := 0
	for _, s := range must(must(Start(config, make([]GameState, 16), 0)).Collect(0)).Samples {
		if !s.Legal[s.Action] || s.Features[1] != toy.Doors || s.Follows {
			t.Fatalf("a masked action, or a step that spans two episodes: %+v", s)
		}
		if s.Status == env.Truncated && slices.Contains(secondRooms, s.Bootstrap) {
			cut++
		} else if s.Status != env.Terminated {
			t.Fatalf("valued by another state: %+v", s)
		}
	}
	if cut == 0 {
		t.Error("no episode was cut")
	}
}

func TestEachSeatHasAMemoryOfItsOwnThatEndsWithTheEpisode(t *testing.T) {
	config := selfPlay(relayGame, nil, 4)
	config.Network = must(nn.New(nn.ShapeFor(new(relay).Spec(), []int{16}, 16, ""), 1))
	// What a seat remembers before each step, worked out from its own observations alone.
	want := make([][]float32, relaySteps+2)
	want[0], want[1] = make([]float32, 16), make([]float32, 16)
	for step := range relaySteps {
		want[step+2] = slices.Clone(want[step])
		nn.NewEvaluator(config.Network).Run([]*env.Observation{{Features: []env.Feature{env.Feature(step)}}}, want[step+2:][:1])
	}
	games := must(Start(config, make([]GameState, 2), 0))
	for range relaySteps {
		for _, s := range must(games.Collect(0)).Samples {
			if step := s.Features[0]; !slices.Equal(s.Memory, want[step]) {
				t.Fatalf("before step %d the memory is %v, want %v", step, s.Memory, want[step])
			}
		}
	}
}

func TestAnEpisodeThatDoesNotRepeatGivesWayToANewOne(t *testing.T) {
	states := []GameState{{Episode: 3, Steps: 2 * relaySteps, Actions: make([]int, 2*relaySteps), Opponent: league.Itself}}
	played := must(must(Restore(selfPlay(relayGame, nil, 2), states, 0)).Collect(0))
	if states[0].Episode != 4 || len(played.Warnings) != 1 || !strings.Contains(played.Warnings[0], "did not play as before") {
		t.Errorf("episode %d, and the warnings %q", states[0].Episode, played.Warnings)
	}
}
