package poker

import (
	"math"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

func started(settings env.Settings, seed uint64) *Game {
	game, err := newGame(settings)
	if err == nil {
		err = game.Reset(env.Level{Seed: seed})
	}
	if err != nil {
		panic(err)
	}
	return game.(*Game)
}

func (g *Game) answer(action int) []float32 {
	rewards := make([]float32, g.spec.Seats)
	g.Step(slices.Repeat([]int{action}, g.spec.Seats), rewards)
	return rewards
}

func (g *Game) values() []float32 {
	values := make([]float32, g.spec.Values)
	g.Values(g.table.Asking, values)
	return values
}

// someAction mostly calls and makes small raises, so that hands are long.
func someAction(keys ...uint64) int {
	return []int{fold, fold, call, call, call, call, call, firstRaise, firstRaise, firstRaise + 1}[hashrand.Uint64(keys...)%10]
}

func TestNotesCountTheRaisesThatWereMade(t *testing.T) {
	for seed := range uint64(30) {
		g := started(env.Settings{"seats": []string{"2", "3", "6"}[seed%3]}, seed)
		table := &g.table
		var want betting
		g.AfterHand = func(*Table) { want = betting{} }
		for step := uint64(0); !table.Over(); step++ {
			me, street, buyIn, round := table.Asking, table.street(), table.BuyIn(), table.Round
			// A big blind who is short, or who loses its turn, hides raises from the others.
			if h := g.notes[me].hand; table.Left() == len(table.Seats) && round < 30 && buyIn >= 2*table.SmallBlind &&
				(h.raises != want.raises || h.raisesBy != want.raisesBy) {
				t.Fatalf("seed %d, step %d: noted %v by %v, want %v by %v", seed, step, h.raises, h.raisesBy, want.raises, want.raisesBy)
			}
			view, action := table.View(me), someAction(seed, step)
			if min(view.Reply(action), view.Seats[me].Stack) > view.ToCall() {
				want.noteRaise(me, street)
			}
			g.answer(action)
		}
	}
}

func TestNotesTellARaiserFromAFolder(t *testing.T) {
	g := started(env.Settings{"seats": "3", "stack": "100000"}, 1)
	for g.table.Round < 40 {
		g.answer([]int{call, firstRaise, fold}[g.table.Asking])
	}
	watcher, raiser := &g.notes[0], &g.notes[1]
	if watcher.rate(1, raises) < 0.9 || watcher.rate(2, raises) > 0.1 || watcher.rate(1, playsHands) < 0.9 || watcher.rate(2, playsHands) > 0.1 ||
		watcher.rate(1, reachesShowdown) < 0.9 || watcher.habits[1][showsRank].tries < 15 || watcher.habits[2][showsRank].tries > 0 ||
		raiser.rate(2, foldsToUs) < 0.9 || raiser.rate(0, foldsToUs) > 0.1 || raiser.rate(0, foldsToUs+1) > 0.1 {
		t.Errorf("the caller notes %v, and the raiser %v", watcher.habits[:3], raiser.habits[:3])
	}
	if values := g.values(); len(values) != len(valueNames) || values[len(values)-1] == 0 {
		t.Errorf("%d names for %v", len(valueNames), values)
	}
}

func TestARepeatedMessageChangesNoNotes(t *testing.T) {
	g := started(nil, 3)
	var twice Notes
	g.AfterHand = func(table *Table) {
		twice.Showdown(new(table.showdown()))
		twice.Showdown(new(table.showdown()))
	}
	for step := uint64(0); !g.table.Over(); step++ {
		if view := g.table.View(0); g.table.Asking == 0 {
			twice.Request(&view)
			if twice.Request(&view); twice != g.notes[0] {
				t.Fatalf("step %d: %+v, want %+v", step, twice, g.notes[0])
			}
		}
		g.answer(someAction(step))
	}
}

func TestValuesStayInRangeWhenMessagesAreMissed(t *testing.T) {
	differ := false
	for seed := range uint64(20) {
		whole, lossy := started(nil, seed), started(env.Settings{"lossy": "1"}, seed)
		for step := uint64(0); !whole.table.Over(); step++ {
			values := lossy.values()
			if differ = differ || !slices.Equal(values, whole.values()); !(slices.Min(values) >= -1e-6 && slices.Max(values) <= mostRaises) {
				t.Fatalf("seed %d, step %d: %v", seed, step, values)
			}
			whole.answer(someAction(seed, step))
			lossy.answer(someAction(seed, step))
		}
		if !slices.Equal(whole.table.Seats, lossy.table.Seats) {
			t.Fatalf("seed %d went differently", seed)
		}
	}
	if !differ {
		t.Error("no message was missed")
	}
}

func TestEquityTakesLuckOutOfTheRewardOnly(t *testing.T) {
	const games = 2000
	var luck, squares [2]float64 // of seat 0's reward for the first hand
	for seed := range uint64(games) {
		var first [2]float64
		pair := [2]*Game{started(env.Settings{"seats": "3"}, seed), started(env.Settings{"seats": "3", "reward": "equity"}, seed)}
		for i, g := range pair {
			for g.table.Round == 0 && !g.table.Over() {
				rewards := g.answer(allIn)
				if first[i] += float64(rewards[0]); math.Abs(float64(rewards[0]+rewards[1]+rewards[2])) > 1e-5 {
					t.Fatalf("seed %d: the rewards %v do not add up to 0", seed, rewards)
				}
			}
			squares[i] += first[i] * first[i] / games
		}
		if a, b := &pair[0].table, &pair[1].table; !slices.Equal(a.Seats, b.Seats) || a.Holes != b.Holes || pair[0].Score(0) != pair[1].Score(0) {
			t.Fatalf("seed %d went differently", seed)
		}
		// Luck has a mean of 0, whatever the equity is.
		luck[0], luck[1] = luck[0]+(first[0]-first[1])/games, luck[1]+(first[0]-first[1])*first[1]/games
	}
	if math.Abs(luck[0]) > 0.15 || math.Abs(luck[1]) > 0.2 || squares[1] > squares[0]/4 || squares[1] < 0.1 {
		t.Errorf("the luck is %v, and the mean squares are %v", luck, squares)
	}
}
