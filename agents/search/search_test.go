package search

import (
	"math"
	"testing"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/toy"
)

// mazeAgent searches by an untrained network, over and over, and counts the nodes that it rates.
func mazeAgent(t *testing.T, budget Budget, rated *int) Agent {
	t.Helper()
	spec := new(toy.Maze).Spec()
	network, err := nn.New(nn.Shape{Features: spec.Features, Hidden: []int{16}, Actions: spec.Actions}, 1)
	if err != nil {
		t.Fatal(err)
	}
	byNetwork := NetworkGuide(network, 0.99, 0)
	guide := func(parent, node *Node) bool {
		*rated++
		return byNetwork(parent, node)
	}
	return Agent{Budget: budget, Fallback: agents.Random(), Strategy: func(*Plan) Strategy {
		return func(plan *Plan, _ *Beam) *Pass {
			return &Pass{Prefix: plan.Committed(), Guide: guide, Width: 2, Depth: math.MaxInt}
		}
	}}
}

func TestSearchSolvesAnyGameThatCanBeCopiedWithinItsBudget(t *testing.T) {
	for nodes, want := range map[int64]float64{100: 10, 3: 0} {
		rated := 0
		local := eval.Local{Game: toy.Definition(), Settings: env.Settings{"rooms": "8"}, Bot: eval.Resident(mazeAgent(t, Budget{Nodes: nodes}, &rated))}
		result, err := eval.Run(t.Context(), local, eval.ValidationLevels(10), 1)
		if err != nil || result.Total != want || rated > 10*int(nodes+toy.Doors) {
			t.Errorf("with %d nodes: a total of %v after rating %d (%v)", nodes, result.Total, rated, err)
		}
	}
}

func TestWideningServesAnyGame(t *testing.T) {
	network, err := nn.New(nn.Shape{Features: toy.Doors + 9, Hidden: []int{16}, Actions: toy.Doors}, 1)
	if err != nil {
		t.Fatal(err)
	}
	agent := Agent{Strategy: Widening(network, 0.99), Fallback: agents.Random()}
	result, err := eval.Run(t.Context(), eval.Local{Game: toy.Definition(), Bot: eval.Resident(agent)}, eval.ValidationLevels(5), 1)
	if err != nil || result.Mean != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}
