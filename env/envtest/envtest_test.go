package envtest_test

import (
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/envtest"
	"github.com/dashgym/dashgym/internal/toy"
)

func TestAGoodGamePassesWithOneSeatOrSeveral(t *testing.T) {
	for _, seats := range []string{"1", "3"} {
		if err := envtest.Check(toy.Definition(), env.Settings{"seats": seats}); err != nil {
			t.Error(err)
		}
	}
}

type wildFeature struct{ env.Game }

func (g wildFeature) Observe(seat int, features []env.Feature, legal []bool) []env.Feature {
	return append(g.Game.Observe(seat, features, legal)[:1], 999)
}

type noMoves struct{ env.Game }

func (noMoves) Observe(int, []env.Feature, []bool) []env.Feature { return nil }

type noReward struct{ env.Game }

func (g noReward) Step(actions []int, _ []float32) env.Status {
	return g.Game.Step(actions, []float32{0})
}

type leaky struct {
	env.Game
	resets float64
}

func (g *leaky) Reset(level env.Level) error { g.resets++; return g.Game.Reset(level) }
func (g *leaky) Score(int) float64           { return g.resets }

type shallow struct{ env.Game }

func (g shallow) CopyTo(env.Game) env.Game { return g }
func (shallow) Key() uint64                { return 0 }

func TestBrokenGamesAreCaught(t *testing.T) {
	for want, breakIt := range map[string]func(env.Game) env.Game{
		"feature 999":       func(g env.Game) env.Game { return wildFeature{g} },
		"no legal action":   func(g env.Game) env.Game { return noMoves{g} },
		"reward is not set": func(g env.Game) env.Game { return noReward{g} },
		"in two games":      func(g env.Game) env.Game { return &leaky{Game: g} },
		"went differently":  func(g env.Game) env.Game { return shallow{g} },
	} {
		def := toy.Definition()
		def.New = func(settings env.Settings) (env.Game, error) {
			game, err := toy.Definition().New(settings)
			return breakIt(game), err
		}
		if err := envtest.Check(def, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
