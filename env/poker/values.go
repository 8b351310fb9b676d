package poker

import (
	"slices"

	"github.com/dashgym/dashgym/env/feature"
)

const (
	// usualWeight is how many tries the usual rate of a habit counts for, so that a few hands do not swing it.
	usualWeight = 3
	// halfKnown is the number of hands after which a player counts as half known.
	halfKnown = 20
	// mostRaises is the most that are counted.
	mostRaises = 4
)

// habitKinds name the habits, with the rate that is assumed of a stranger.
var habitKinds = [habitCount]struct {
	name  string
	usual float32
}{
	playsHands:      {"puts in more than a big blind", 0.3},
	stakesMuch:      {"then stakes a third of its chips", 0.3},
	reachesShowdown: {"then stays to the showdown", 0.4},
	showsRank:       {"rank of the hole cards shown", 0.3},
	showsNothing:    {"shows no more than the board", 0.3},
	raisesBig:       {"raises by over twice the pot", 0.3},
	raises:          {"raises before the flop", 0.2},
	raises + 1:      {"bets or raises after the flop", 0.3},
	foldsToUs:       {"folds to our raise before the flop", 0.6},
	foldsToUs + 1:   {"folds to our bet after the flop", 0.5},
}

// valueNames are in the order in which [Notes.Values] sets them.
var valueNames = func() (names []string) {
	for _, street := range streetNames {
		names = append(names, street+": raises", street+": own raises", street+": share of the largest bet")
	}
	names = append(names, "raises on this street", "own turns on this street", "checks and calls since the last raise",
		"we raised last on the street before", "we raised last before the flop",
		"main rival: raised last on this street", "main rival: raised last on the street before", "main rival: raised last before the flop",
		"main rival: raises in this hand", "main rival: how well known", "chance that all rivals fold to a raise")
	for _, kind := range habitKinds {
		names = append(names, "main rival: "+kind.name, "other rivals: "+kind.name)
	}
	return slices.Clip(names)
}()

// Values implements [env.Valuer] for a bot that keeps no [Notes], and so knows only what this request shows.
func (v *View) Values(_ int, values []float32) {
	var notes Notes
	notes.Request(v)
	notes.Values(v, values)
}

// Values sets the game's real values. The view is that of the latest request.
func (n *Notes) Values(v *View, values []float32) {
	h, list := &n.hand, values[:0]
	count := func(n int) float32 { return float32(min(n, mostRaises)) }
	for street := range streets {
		closing := h.buyIn
		if street < h.street {
			closing = h.opening[street+1]
		}
		share := ratio(closing-h.opening[street], h.buyIn) * float64(feature.Bit(street <= h.street))
		list = append(list, count(h.raises[street]), count(h.ownRaises[street]), float32(share))
	}

	rival := n.mainRival(v)
	raisedLast := func(seat, street int) float32 { return count(feature.Bit(street >= 0 && h.lastRaiser[street] == seat)) }
	var others [habitCount]float32
	otherRivals, allFold := 0, float32(1)
	for i, s := range v.Seats {
		if i == v.Me || !s.Active() {
			continue
		}
		if allFold *= n.rate(i, foldsToUs+min(h.street, 1)) * count(feature.Bit(s.canAct())); i != rival {
			for habit := range others {
				others[habit] += n.rate(i, habit) - habitKinds[habit].usual
			}
			otherRivals++
		}
	}
	hands := n.habits[rival][playsHands].tries
	list = append(list, count(h.raises[h.street]), count(h.turns), count(h.passed), raisedLast(v.Me, h.street-1), raisedLast(v.Me, 0),
		raisedLast(rival, h.street), raisedLast(rival, h.street-1), raisedLast(rival, 0),
		count(h.raisesBy[rival]), hands/(hands+halfKnown), allFold)
	for habit, kind := range habitKinds {
		list = append(list, n.rate(rival, habit), kind.usual+others[habit]/float32(max(1, otherRivals)))
	}
	copy(values, list)
}

func (n *Notes) rate(seat, habit int) float32 {
	t := n.habits[seat][habit]
	return (t.hits + usualWeight*habitKinds[habit].usual) / (t.tries + usualWeight)
}

// mainRival is the one still in the hand who raised last, or else the next with the largest bet.
func (n *Notes) mainRival(v *View) int {
	for _, seat := range slices.Backward(n.hand.lastRaiser[:]) {
		if seat != nobody && seat != v.Me && v.Seats[seat].Active() {
			return seat
		}
	}
	rival := nobody
	for step := 1; step < len(v.Seats); step++ {
		if i := (v.Me + step) % len(v.Seats); v.Seats[i].Active() && (rival == nobody || v.Seats[i].Bet > v.Seats[rival].Bet) {
			rival = i
		}
	}
	if rival == nobody { // all have folded, and the croupier asks all the same
		return v.playerAfter(v.Me)
	}
	return rival
}
