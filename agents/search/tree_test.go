package search

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/classic"
	"github.com/dashgym/dashgym/internal/toy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func untrained(game env.Game, memory int) *nn.Network {
	return must(nn.New(nn.ShapeFor(game.Spec(), []int{16}, memory, ""), 1))
}

func connectFour(moves string) env.Game {
	game := must(classic.ConnectFour().Make(nil))
	return must(game, game.Reset(env.Level{Text: moves}))
}

func search1(config TreeConfig, game env.Game, simulations int) Root {
	roots := []Root{{Game: game, Policy: make([]float32, game.Spec().Actions)}}
	(&Forest{TreeConfig: config, Simulations: simulations}).Search(roots)
	return roots[0]
}

func TestTheTreeProvesWinsOfNimForAnyRewards(t *testing.T) {
	for _, loss := range []float32{-1, 0} {
		for stones := 1; stones < 12; stones++ {
			game := &toy.Nim{Players: 2, Stones: stones, Loss: loss}
			for _, network := range []*nn.Network{nil, untrained(game, 0), untrained(game, 16)} {
				root := search1(TreeConfig{Network: network, Gamma: 1}, game, 5000)
				if want := (1 - loss) / 2; stones%4 == 0 && root.Value != -want || stones%4 > 0 && (root.Value != want || root.Policy[stones%4-1] != 1) {
					t.Errorf("%d stones, a loss of %v: policy %v, value %v", stones, loss, root.Policy, root.Value)
				}
			}
		}
	}
}

func TestEachOfThreeSidesPlaysForItself(t *testing.T) {
	// The winner gets 1, which is two thirds above the mean.
	for stones, want := range map[int]float32{3: 2. / 3, 4: -1. / 3} {
		if root := search1(TreeConfig{Gamma: 1}, &toy.Nim{Players: 3, Stones: stones}, 2000); math.Abs(float64(root.Value-want)) > 0.05 {
			t.Errorf("%d stones are worth %v, want %v", stones, root.Value, want)
		}
	}
}

func TestRewardsOnTheWayAreDiscounted(t *testing.T) {
	// The first action pays 1 now, and the second 2 three steps later.
	for gamma, want := range map[float64]Root{1: {Policy: []float32{0, 1}, Value: 2}, 0.5: {Policy: []float32{1, 0}, Value: 1}} {
		if root := search1(TreeConfig{Gamma: gamma}, new(patience), 10_000); !slices.Equal(root.Policy, want.Policy) || root.Value != want.Value {
			t.Errorf("gamma %v: %+v", gamma, root)
		}
	}
}

type patience struct{ first, steps int }

func (*patience) Spec() env.Spec {
	return env.Spec{Name: "patience", Seats: 1, Actions: 2, Features: 1, MaxActive: 1}
}
func (*patience) Reset(env.Level) error      { return nil }
func (*patience) Score(int) float64          { return 0 }
func (p *patience) CopyTo(env.Game) env.Game { return new(*p) }
func (*patience) Key() uint64                { return 0 }

func (*patience) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	legal[0], legal[1] = true, true
	return features[:0]
}

func (p *patience) Step(actions []int, rewards []float32) env.Status {
	if p.steps++; p.steps == 1 {
		p.first = actions[0]
	}
	if rewards[0] = 0; p.steps == 1+3*p.first {
		rewards[0] = float32(1 + p.first)
	}
	if p.steps == 4 {
		return env.Terminated
	}
	return env.Running
}

func TestASearchDoesNotSeeTheRealFuture(t *testing.T) {
	var first Root
	for seed := range uint64(6) {
		game := new(toy.Gamble)
		root := search1(TreeConfig{Gamma: 1}, must(game, game.Reset(env.Level{Seed: seed})), 3000)
		if seed == 0 {
			first = root
		}
		// Guessing blind is worth 0. Looking first costs 0.25, and the guess is then right.
		if !slices.Equal(root.Policy, first.Policy) || root.Policy[toy.Look] < 0.8 || root.Value < 0.6 || root.Value > 0.75 {
			t.Errorf("seed %d: policy %v, value %v", seed, root.Policy, root.Value)
		}
	}
}

func TestARootsResultDoesNotDependOnTheOthers(t *testing.T) {
	var roots []Root
	for i, moves := range []string{"", "44", "4453", "112233"} {
		roots = append(roots, Root{Game: connectFour(moves), Seed: uint64(i), Policy: make([]float32, 7)})
	}
	forest := Forest{TreeConfig: TreeConfig{Network: untrained(roots[0].Game, 0), Gamma: 1}, Simulations: 60, Noise: 0.25}
	forest.Search(roots)
	for _, together := range roots {
		alone := []Root{together}
		alone[0].Policy = make([]float32, 7)
		if forest.Search(alone); !slices.Equal(alone[0].Policy, together.Policy) || alone[0].Value != together.Value {
			t.Errorf("alone %v, together %v", alone[0], together)
		}
	}
	if allocations := testing.AllocsPerRun(3, func() { forest.Search(roots) }); allocations > 2*float64(len(roots)) {
		t.Errorf("a search in trees that have grown allocates %v times", allocations)
	}
}

func TestAPlayerKeepsItsTreeAndItsBudget(t *testing.T) {
	game := connectFour("")
	agent := TreeAgent{TreeConfig: TreeConfig{Network: untrained(game, 0), Gamma: 1}, Simulations: 500}
	player, rewards := agent.Join(game, 0).(*treePlayer), make([]float32, 2)
	game.Step([]int{player.Act(), 0}, rewards)
	reply := player.tree.edgesOf(&player.tree.nodes[player.played.child])[5]
	game.Step([]int{0, 5}, rewards)
	player.Act()
	if root := player.tree.nodes[0]; reply.visits < 2 || root.visits != reply.visits+500 || root.tries != root.visits || player.simulations != 1000 {
		t.Errorf("after a reply with %d visits, the root is %+v", reply.visits, root)
	}
	game.Step([]int{0, 0}, rewards) // not the move that it chose
	game.Step([]int{0, 0}, rewards)
	player.played = &player.tree.edgesOf(&player.tree.nodes[0])[6]
	if player.Act(); player.tree.nodes[0].visits != 501 {
		t.Errorf("a tree of another state was kept: %+v", player.tree.nodes[0])
	}
}

func TestAPlayerRemembersWhatAPolicyWould(t *testing.T) {
	game := must(toy.TMaze().Make(nil))
	network := untrained(must(game, game.Reset(env.Level{})), 16)
	player := TreeAgent{TreeConfig: TreeConfig{Network: network, Gamma: 1}, Simulations: 20}.Join(game, 0).(*treePlayer)
	viewer, memory := viewer{shape: network.Shape(), evaluator: nn.NewEvaluator(network)}, make([]float32, 16)
	for range 5 {
		action := player.Act()
		if viewer.view(game, memory); !slices.Equal(memory, player.tree.memory) {
			t.Fatalf("the search remembers %v, and the policy %v", player.tree.memory, memory)
		}
		game.Step([]int{action}, make([]float32, 1))
	}
}

func TestThinkingEndsOnStopOnTimeAndWhenTheTreeIsFull(t *testing.T) {
	stop := make(chan struct{})
	close(stop)
	game := connectFour("")
	for _, budget := range []Budget{{Stop: stop}, {Time: time.Nanosecond}, {Slice: time.Nanosecond}, {Nodes: 15}} {
		player := TreeAgent{TreeConfig: TreeConfig{Gamma: 1}, Simulations: 1e8, Budget: budget}.Join(game, 0).(*treePlayer)
		if player.Act(); player.simulations > 1 {
			t.Errorf("%+v: %d simulations", budget, player.simulations)
		}
	}
	player := TreeAgent{TreeConfig: TreeConfig{Gamma: 1, PlayoutSteps: 1}, Simulations: 1e8}.Join(game, 0).(*treePlayer)
	if player.Act(); !player.tree.full() || player.simulations > 1e7 {
		t.Errorf("%d simulations", player.simulations)
	}
}

func TestAFixedSumIsTakenOffTheNetworksValue(t *testing.T) {
	for loss, want := range map[float32]float32{0: 0.5, -1: 0} {
		game := &toy.Nim{Players: 2, Stones: 21, Loss: loss}
		network := untrained(game, 0)
		network.SetValueScale(want, 1e-6) // it expects an even game
		player := TreeAgent{TreeConfig: TreeConfig{Network: network, Gamma: 1}, Simulations: 2}.Join(game, 0).(*treePlayer)
		if player.Act(); math.Abs(float64(player.tree.nodes[0].mean)) > 1e-3 {
			t.Errorf("a loss of %v: the root is worth %v", loss, player.tree.nodes[0].mean)
		}
	}
}

func TestSearchAloneBeatsRandomPlay(t *testing.T) {
	for seed := range uint64(10) {
		game, seat := connectFour(""), int(seed%2)
		var players [2]agents.Player
		players[seat] = agents.Join(TreeAgent{TreeConfig: TreeConfig{Gamma: 1}}, game, seat, seed)
		players[1-seat] = agents.Join(agents.Random(), game, 1-seat, seed)
		for move, status := 0, env.Running; status == env.Running; move++ {
			status = game.Step(slices.Repeat([]int{players[move%2].Act()}, 2), make([]float32, 2))
		}
		if game.Score(seat) != 1 {
			t.Errorf("seed %d scores %v", seed, game.Score(seat))
		}
	}
}

func TestCheckTreeSaysWhyNot(t *testing.T) {
	type peeking struct {
		env.Game
		env.Copier
	}
	gamble := new(toy.Gamble)
	for why, game := range map[string]env.Game{
		"move at once": must(toy.Roshambo().Make(nil)), "cannot be copied": struct{ env.Game }{gamble}, "env.Redrawer": peeking{gamble, gamble},
	} {
		if err := CheckTree(game); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("want %q, got %v", why, err)
		}
	}
	for _, game := range []env.Game{gamble, connectFour(""), &toy.Nim{Players: 3}} {
		if err := CheckTree(game); err != nil {
			t.Error(err)
		}
	}
}
