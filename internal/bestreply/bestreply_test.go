package bestreply

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/classic"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestUniformPlayInLeducGivesTheKnownGain(t *testing.T) {
	r := must(must(NewTree(classic.Leduc(), nil)).Against(agents.Random()))
	if math.Abs(r.Gain()-2.373611) > 1e-6 || len(r.Policy) != 288 ||
		!slices.Equal(r.Policy["J - "], []float64{0, 0.5, 0.5}) || !slices.Equal(r.Policy["Q J rc/rr"], []float64{0.5, 0.5, 0}) {
		t.Errorf("the gain is %v, in %d states", r.Gain(), len(r.Policy))
	}
}

// solve is CFR+ (Tammelin, 2014): regrets that stay above 0, updates in turn, and an average that favours later rounds.
func solve(t *Tree, rounds int) []float64 {
	normalised := func(weights []float64) []float64 {
		policy := make([]float64, t.sequences)
		for _, s := range t.states {
			total := 0.0
			for i := range s.legal {
				total += weights[s.first+i] + 1e-100
			}
			for i := range s.legal {
				policy[s.first+i] = (weights[s.first+i] + 1e-100) / total
			}
		}
		return policy
	}
	regrets, average := make([]float64, t.sequences), make([]float64, t.sequences)
	for round := range 2 * rounds {
		seat, policy := round%2, normalised(regrets)
		reach := t.reach(policy)
		worth := t.worth(seat, reach)
		for _, s := range slices.Backward(t.states) {
			if s.seat != seat {
				continue
			}
			value := 0.0
			for i := s.first; i < s.first+len(s.legal); i++ {
				value += policy[i] * worth[i]
			}
			for i := s.first; i < s.first+len(s.legal); i++ {
				regrets[i], average[i] = max(0, regrets[i]+worth[i]-value), average[i]+float64(round)*reach[i]
			}
			worth[s.parent] += value
		}
	}
	return normalised(average)
}

func TestLeducsEquilibriumHasTheKnownValue(t *testing.T) {
	tree := must(NewTree(classic.Leduc(), nil))
	r := tree.measure(solve(tree, 4000))
	// The two best replies hold the game's value between them.
	if most, least := r.Seats[0], -r.Seats[1]; least > -0.085606 || most < -0.085607 || most-least > 1e-4 {
		t.Errorf("the first seat's value is from %.7f to %.7f", least, most)
	}
}

func TestANetworkWithMemoryIsReadAsItPlays(t *testing.T) {
	game := must(classic.Leduc().Make(nil))
	agent := agents.Policy{Network: must(nn.New(nn.ShapeFor(game.Spec(), []int{16}, 16, ""), 1))}
	policy := must(must(NewTree(classic.Leduc(), nil)).Against(agent)).Policy
	_ = game.Reset(env.Level{Seed: 7})
	players := []agents.Player{agent.Join(game, 0), agent.Join(game, 1)}
	for step, action := range []int{1, 2, 1, 2, 2, 1} {
		seat := []int{0, 1, 0, 0, 1, 0}[step]
		players[seat].Act()
		state := game.(env.Enumerator).State(seat)
		for a, want := range players[seat].(agents.Mixer).Probabilities() {
			if math.Abs(policy[state][a]-float64(want)) > 2e-7 {
				t.Errorf("in %q, action %d has %v: want %v", state, a, policy[state][a], want)
			}
		}
		game.Step([]int{action, action}, make([]float32, 2))
	}
}

// pennies has both seats move at once, twice. Seat 0 gets 3 for two heads and 1 for two tails, and loses 1 otherwise.
type pennies struct {
	forgetful bool
	history   string
	won       float64
}

func (*pennies) Spec() env.Spec {
	return env.Spec{Name: "pennies", Seats: 2, Actions: 2, Features: 1, MaxActive: 1}
}
func (*pennies) Reset(env.Level) error    { return nil }
func (*pennies) Outcomes() []float64      { return []float64{1} }
func (p *pennies) ResetTo(int)            { p.history, p.won = "", 0 }
func (p *pennies) Score(seat int) float64 { return p.won * float64(1-2*seat) }

func (p *pennies) State(int) string {
	if p.forgetful {
		return "any"
	}
	return p.history
}

func (*pennies) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	legal[0], legal[1] = true, true
	return features[:0]
}

func (p *pennies) Step(actions []int, _ []float32) env.Status {
	both := actions[0] + 2*actions[1]
	if p.history, p.won = p.history+"abcd"[both:both+1], p.won+[]float64{3, -1, -1, 1}[both]; len(p.history) == 2 {
		return env.Terminated
	}
	return env.Running
}

func TestSeatsThatMoveAtOnceDoNotSeeEachOthersMove(t *testing.T) {
	game := func(p pennies) env.Definition {
		return env.Definition{New: func(env.Settings) (env.Game, error) { return &p, nil }}
	}
	r := must(must(NewTree(game(pennies{}), nil)).Against(agents.Random()))
	if !slices.Equal(r.Seats, []float64{2, 0}) || r.Gain() != 1 || r.Policy["seat 1: a"] == nil {
		t.Errorf("%+v", r)
	}
	if _, err := NewTree(game(pennies{forgetful: true}), nil); err == nil || !strings.Contains(err.Error(), "earlier moves") {
		t.Errorf("states that forget: %v", err)
	}
}

func TestWhatCannotBeExactSaysSo(t *testing.T) {
	_, unlisted := NewTree(classic.CartPole(), nil)
	_, unread := must(NewTree(classic.Leduc(), nil)).Against(agents.AgentFunc(func(env.Game, int) agents.Player { return agents.Follow(nil, 1) }))
	if !errors.Is(unlisted, ErrNotExact) || !errors.Is(unread, ErrNotExact) {
		t.Error(unlisted, unread)
	}
}
