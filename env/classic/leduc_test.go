package classic

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/envtest"
)

func TestLeducKeepsTheContract(t *testing.T) {
	if err := envtest.Check(Leduc(), nil); err != nil {
		t.Error(err)
	}
}

func playLeduc(cards, moves string) *leduc {
	g := &leduc{bets: [2]int{leducAnte, leducAnte}}
	for i, card := range cards {
		g.deal[i] = strings.IndexRune("JQK", card)
	}
	for _, move := range moves {
		action := strings.IndexRune("fcr", move)
		g.Step([]int{action, action}, make([]float32, 2))
	}
	return g
}

func TestLeducPaysByTheRules(t *testing.T) {
	for _, c := range []struct {
		cards, moves string
		first        float64
	}{
		{"KQJ", "cccc", 1}, {"KJJ", "cccc", -1}, {"QQK", "rcrc", 0}, {"JKQ", "rf", 1}, {"KJQ", "rrf", -3},
		{"KQJ", "crrccrrc", 13}, {"JKQ", "rccrrf", 7},
		{"KQJ", "rrrrrr", 13}, {"KQJ", "ffff", 1}, // a third raise, and a fold that faces none, are calls
	} {
		if g := playLeduc(c.cards, c.moves); !g.over || g.Score(0) != c.first || g.Score(1) != -c.first {
			t.Errorf("%s %s: %+v scores %v, want %v", c.cards, c.moves, g, g.Score(0), c.first)
		}
	}
	for moves, want := range map[string]string{"": "J - ", "cr": "J - cr", "rc": "J K rc/", "rcc": "Q K rc/c"} {
		if g := playLeduc("JQK", moves); g.State(g.turn) != want {
			t.Errorf("after %q the state is %q, want %q", moves, g.State(g.turn), want)
		}
	}
}

func TestALeducSeatSeesItsStateAndNoMore(t *testing.T) {
	type sight struct {
		seen          env.Observation
		own, everyone env.Picture
	}
	sights, states := map[string]sight{}, map[string]string{}
	var walk func(g leduc)
	walk = func(g leduc) {
		if g.over {
			return
		}
		now, name := sight{env.NewObservation(leducSpec), g.DrawFor(g.turn), g.Draw()}, g.State(g.turn)
		now.seen.Read(&g, g.turn)
		if before, ok := sights[name]; ok && !reflect.DeepEqual(before, now) {
			t.Fatalf("%q looks different with the deal %v", name, g.deal)
		}
		sights[name], states[fmt.Sprint(now.seen.Features)] = now, name
		for action, legal := range now.seen.Legal {
			if next, rewards := g, []float32{9, 9}; legal {
				if next.Step([]int{action, action}, rewards); float64(rewards[0]) != next.Score(0) || rewards[0] != -rewards[1] {
					t.Fatalf("%+v pays %v", next, rewards)
				}
				walk(next)
			}
		}
	}
	for outcome := range leducDeals {
		var g leduc
		g.ResetTo(outcome)
		walk(g)
	}
	if len(sights) != 288 || len(states) != 288 {
		t.Errorf("there are %d states, of which the features tell apart %d: want 288", len(sights), len(states))
	}
}

func TestALeducRedrawDoesNotDependOnTheHiddenCard(t *testing.T) {
	pairs := 0
	for seed := range uint64(2000) {
		a, b := playLeduc("JQK", "rc"), playLeduc("JKK", "rc")
		a.Redraw(0, seed)
		if b.Redraw(0, seed); *a != *b || a.State(0) != "J K rc/" {
			t.Fatalf("%+v and %+v", a, b)
		}
		if a.deal[1] == a.deal[2] {
			pairs++
		}
	}
	if pairs < 430 || pairs > 570 { // one of the four unseen cards is a king
		t.Errorf("the other has the king in %d of 2,000 draws", pairs)
	}
}

func TestLeducDealsFairly(t *testing.T) {
	const hands = 60_000
	dealt := map[leducDeal]float64{}
	for seed := range uint64(hands) {
		var g leduc
		_ = g.Reset(env.Level{Seed: seed})
		dealt[g.deal]++
	}
	for deal, count := range dealt {
		want := hands * 4.0 / 120
		if deal[0] != deal[1] && deal[0] != deal[2] && deal[1] != deal[2] {
			want *= 2
		}
		if len(dealt) != 24 || math.Abs(count-want) > 4*math.Sqrt(want) {
			t.Errorf("%v, one of %d deals, comes %v times: want %v", deal, len(dealt), count, want)
		}
	}
}
