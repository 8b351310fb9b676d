package poker

import (
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/dashgym/dashgym/internal/hashrand"
)

const holeClasses = ranks * ranks

// holeClass numbers the 169 kinds of starting hand.
func holeClass(hole [2]Card) int {
	high, low := max(hole[0].Rank(), hole[1].Rank()), min(hole[0].Rank(), hole[1].Rank())
	if hole[0].Suit() == hole[1].Suit() {
		return high*ranks + low
	}
	return low*ranks + high
}

// drawCard picks a card that is not in the set, and adds it.
func drawCard(random *rand.Rand, taken *Set) Card {
	for {
		if card := Card(random.Uint64() >> 58); card.Rank() < ranks && *taken&SetOf(card) == 0 {
			*taken |= SetOf(card)
			return card
		}
	}
}

// holeStandings holds, for each kind of starting hand, the share of all starting hands that are at least as good.
// They are ranked by simulated showdowns with two others, which values high cards and draws about as play does.
var holeStandings = sync.OnceValue(func() (standings [holeClasses]float64) {
	const deals = 4000
	var won, ways [holeClasses]int
	for class := range holeClasses {
		a, b := class/ranks, class%ranks
		hole := SetOf(NewCard(a, 0), NewCard(b, 1))
		if ways[class] = 12; a > b {
			hole, ways[class] = SetOf(NewCard(a, 0), NewCard(b, 0)), 4
		} else if a == b {
			ways[class] = 6
		}
		for deal := range uint64(deals) {
			won[class] += showdown(hole, hashrand.New(deal)) // the same deals for all, so that luck cancels out
		}
	}
	for class := range holeClasses {
		for other := range holeClasses {
			if won[other] >= won[class] {
				standings[class] += float64(ways[other]) / 1326
			}
		}
	}
	return standings
})

// showdown gives 2 for a win and 1 for a tie, against one random hand and again against two.
func showdown(hole Set, random *rand.Rand) (points int) {
	taken := hole
	draw := func(n int) (set Set) {
		for range n {
			set |= SetOf(drawCard(random, &taken))
		}
		return set
	}
	board := draw(5)
	mine, best := (hole | board).Value(), Value(0)
	for range 2 {
		if best = max(best, (draw(2) | board).Value()); mine > best {
			points += 2
		} else if mine == best {
			points++
		}
	}
	return points
}

// Standing is the share of starting hands that are at least as good as the player's: near 0 for aces.
func (v *View) Standing() float64 { return holeStandings()[holeClass(v.Hole)] }

// longestSuit returns the suit of which the set has the most cards, and how many.
func (s Set) longestSuit() (longest, count int) {
	for suit := range suits {
		if n := bits.OnesCount16(s.inSuit(suit)); n > count {
			longest, count = suit, n
		}
	}
	return longest, count
}

// Strength is the exact share of the hands that an opponent could hold which the player's beats on the board as it is.
// A tie counts half. It needs at least a flop.
func (v *View) Strength() float64 {
	board := SetOf(v.Board()...)
	known := board | SetOf(v.Hole[:]...)
	// Unseen cards of one rank are alike, unless one of them could make a flush.
	flushSuit, suited := board.longestSuit()
	var room [2 * ranks]Set
	kinds := room[:0]
	for rank := range ranks {
		unseen := Set(0x0001000100010001) << rank &^ known
		if special := unseen & SetOf(NewCard(rank, flushSuit)); suited >= 3 && special != 0 {
			kinds, unseen = append(kinds, special), unseen&^special
		}
		if unseen != 0 {
			kinds = append(kinds, unseen)
		}
	}
	mine, halves, hands := known.Value(), 0, 0
	for i, a := range kinds {
		first := a & -a
		for _, b := range kinds[i:] {
			ways := a.Size() * b.Size()
			if b == a {
				b, ways = a&^first, a.Size()*(a.Size()-1)/2
			}
			if theirs := (board | first | b&-b).Value(); mine > theirs {
				halves += 2 * ways
			} else if mine == theirs {
				halves += ways
			}
			hands += ways
		}
	}
	return float64(halves) / float64(2*hands)
}

// Draws says whether one more card could give the player a flush, and how many ranks would give a straight,
// leaving out those that the board would make by itself.
func (v *View) Draws() (flushDraw bool, straightRanks int) {
	board := SetOf(v.Board()...)
	all := board | SetOf(v.Hole[:]...)
	if v.Shown == 5 || all.Value().class() >= flush {
		return false, 0
	}
	suit, count := all.longestSuit()
	for rank := range ranks {
		if straightTop(all.ranks()) == 0 && straightTop(all.ranks()|1<<rank) > straightTop(board.ranks()|1<<rank) {
			straightRanks++
		}
	}
	return count == 4 && all.inSuit(suit) != board.inSuit(suit), straightRanks
}
