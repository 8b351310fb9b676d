package poker

import (
	"math/bits"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/feature"
)

const (
	featureVersion = 1
	maxActive      = 40
)

var (
	standingEdges = []float64{.01, .02, .035, .05, .07, .1, .13, .17, .22, .28, .35, .43, .52, .62, .73, .86}
	strengthEdges = []float64{.1, .2, .3, .4, .5, .58, .65, .72, .78, .83, .87, .9, .93, .955, .975, .99, .998}
	blindsEdges   = []float64{.1, .75, 1.25, 1.75, 2.25, 3, 4, 5.5, 7.5, 10, 13, 17, 23, 32, 48, 75, 120, 200}
	depthEdges    = []float64{4, 8, 14, 25, 60}
	shareEdges    = []float64{.001, .02, .05, .09, .14, .2, .27, .35, .45, .6, .8, .99}
	priceEdges    = []float64{.001, .1, .17, .22, .27, .31, .35, .39, .43, .47}
	threatEdges   = []float64{.001, .22, .3, .4}
	riskEdges     = []float64{.2, .4, .51, .53, .56, .6, .64, .69, .75, .82}
)

// Spec implements [env.Observer], so that a policy can play from a view alone.
func (v *View) Spec() env.Spec { return specFor(len(v.Seats)) }

func specFor(seats int) env.Spec {
	var list feature.List
	(&View{Public: Public{Seats: []Seat{{Stack: 1}, {Stack: 1}}, SmallBlind: 1}}).describe(&list, 0)
	return env.Spec{
		Name: Name, Seats: seats, Actions: actionCount, Features: list.Size, MaxActive: maxActive,
		FeatureVersion: featureVersion, Counters: []string{"first", "hands"},
	}
}

// Observe implements [env.Observer].
func (v *View) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	v.mask(legal)
	list := feature.List{Active: features[:0]}
	v.describe(&list, v.Standing())
	return list.Active
}

func (v *View) inBlinds(chips int) float64 { return float64(chips) / float64(2*v.SmallBlind) }
func ratio(part, whole int) float64        { return float64(part) / float64(max(1, whole)) }

// only returns the value if the condition holds, and otherwise one that adds no feature.
func only(holds bool, value int) int {
	if holds {
		return value
	}
	return -1
}

func (v *View) describe(list *feature.List, standing float64) {
	v.describeCards(list, standing)
	v.describeBets(list)
	v.describeRivals(list)
}

func (v *View) describeCards(list *feature.List, standing float64) {
	before, after := v.Shown == 0, v.Shown > 0
	street, threat, threats := max(0, v.Shown-2), feature.Bucket(v.Price(), threatEdges), len(threatEdges)+1
	rivals := max(0, min(v.Count(Seat.Active)-2, 2))
	rank, standings := feature.Bucket(standing, standingEdges), len(standingEdges)+1
	list.OneOf(only(before, holeClass(v.Hole)), holeClasses)
	list.OneOf(feature.Bit(after)*standings+rank, 2*standings)
	list.OneOf(only(before, feature.Bit(v.BuyIn() > 2*v.SmallBlind)*standings+rank), 2*standings)
	list.OneOf(only(before, feature.Bucket(v.inBlinds(v.Effective()), depthEdges)*standings+rank), (len(depthEdges)+1)*standings)

	var strength, straightRanks int
	var flushDraw bool
	if after {
		strength = feature.Bucket(v.Strength(), strengthEdges)
		flushDraw, straightRanks = v.Draws()
	}
	board, hole, strengths := SetOf(v.Board()...), SetOf(v.Hole[:]...), len(strengthEdges)+1
	_, suited := board.longestSuit()
	class, boardClass := (board | hole).Value().class(), board.Value().class()
	list.OneOf(only(after, (street-1)*strengths+strength), 3*strengths)
	list.OneOf(only(after, threat*strengths+strength), threats*strengths)
	list.OneOf(only(after, rivals*strengths+strength), 3*strengths)
	list.OneOf(only(after, min(boardClass, 2)*len(classNames)+class), 3*len(classNames))
	list.OneOf(only(after, (street-1)*6+feature.Bit(flushDraw)*3+min(straightRanks, 2)), 18)
	list.OneOf(only(after, (street-1)*4+min(suited, 4)-1), 12)
	list.OneOf(only(after, bits.Len16(board.ranks())-1), ranks)
	list.OneOf(only(after, bits.OnesCount16(hole.ranks()>>bits.Len16(board.ranks()))), 3)
	list.OneOf(street*threats+threat, 4*threats)
}

func (v *View) describeBets(list *feature.List) {
	me, toCall, pot, effective := v.Seats[v.Me], v.ToCall(), v.Pot(), v.Effective()
	for _, chips := range [...]int{toCall, pot, me.Bet, me.Stack, effective, v.BuyIn(), v.MinimumRaise} {
		list.Ranged(v.inBlinds(chips), blindsEdges)
	}
	list.Ranged(v.Price(), priceEdges)
	list.Ranged(ratio(toCall, me.Stack), shareEdges)
	list.Ranged(ratio(pot, pot+max(0, effective-v.BuyIn())), shareEdges)
}

func (v *View) describeRivals(list *feature.List) {
	n, buyIn, me := len(v.Seats), v.BuyIn(), v.Seats[v.Me]
	var room [MaxSeats]int
	chips := room[:n]
	var total, behind, earlier, matched, allIns, richer int
	var passedMe bool
	poorest, leader := me.Stack+me.Bet, nobody // the leader has made the largest bet
	for step := range n {
		i := (v.Dealer + 1 + step) % n
		s := v.Seats[i]
		chips[i], total = s.Stack+s.Bet, total+s.Stack+s.Bet
		if passedMe = passedMe || i == v.Me; i == v.Me || s.Out() {
			continue
		}
		earlier += feature.Bit(!passedMe)
		richer += feature.Bit(chips[i] > me.Stack+me.Bet)
		poorest = min(poorest, chips[i])
		if s.Active() {
			behind, matched, allIns = behind+feature.Bit(passedMe), matched+feature.Bit(s.Bet == buyIn), allIns+feature.Bit(s.Stack == 0)
			if leader == nobody || s.Bet > v.Seats[leader].Bet {
				leader = i
			}
		}
	}
	after := feature.Bit(v.Shown > 0)
	list.OneOf(min(v.Left(), 7)*7+min(richer, 6), 8*7)
	list.OneOf(after*7+min(v.Count(Seat.Active)-1, 6), 14)
	list.OneOf(after*6+min(behind, 5), 12)
	list.OneOf(min(v.Left(), 3)/3*6+min(earlier, 5), 12)
	list.OneOf(after*5+min(matched, 4), 10)
	list.OneOf(allIns, 4)
	list.Ranged(ratio(me.Stack+me.Bet, total), shareEdges)
	list.Ranged(v.inBlinds(poorest), blindsEdges)
	list.Ranged(v.inBlinds(total/max(1, v.Left())), blindsEdges)
	if leader == nobody {
		leader = v.Me
	}
	list.Ranged(v.inBlinds(v.Seats[leader].Stack), blindsEdges)
	list.Ranged(ratio(chips[leader], chips[leader]+chips[v.Me]), shareEdges)
	list.Ranged(neededToWin(chips, v.Me, leader, v.Left()), riskEdges)
}

// neededToWin is how often the seat has to win to break even in points, all-in against the other.
func neededToWin(chips []int, seat, other, left int) float64 {
	stake := min(chips[seat], chips[other])
	if left <= 2 || seat == other || stake == 0 {
		return 0.5
	}
	now := expectedPoints(chips, seat)
	chips[seat], chips[other] = chips[seat]+stake, chips[other]-stake
	win := expectedPoints(chips, seat)
	chips[seat], chips[other] = chips[seat]-2*stake, chips[other]+2*stake
	lose := expectedPoints(chips, seat)
	return (now - lose) / (win - lose)
}
