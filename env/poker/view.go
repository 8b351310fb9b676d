package poker

import (
	"github.com/dashgym/dashgym/internal/hashrand"
)

// MaxSeats is the most that a table has.
const MaxSeats = 10

// A Seat is what everybody knows of a player.
type Seat struct {
	Stack  int
	Bet    int // in the whole hand
	Folded bool
}

// Out reports whether the player has been eliminated.
func (s Seat) Out() bool { return s.Stack+s.Bet == 0 }

// Active reports whether the player is still in the hand, perhaps all-in.
func (s Seat) Active() bool { return !s.Folded && !s.Out() }

func (s Seat) canAct() bool { return !s.Folded && s.Stack > 0 }

// Public is what everybody knows of a hand.
type Public struct {
	Seats        []Seat
	Dealer       int
	SmallBlind   int
	MinimumRaise int
	Cards        [5]Card // of the board; those not yet shown are 0
	Shown        int
}

// Board returns the community cards.
func (p *Public) Board() []Card { return p.Cards[:p.Shown] }

// BuyIn is the largest bet.
func (p *Public) BuyIn() (most int) {
	for _, s := range p.Seats {
		most = max(most, s.Bet)
	}
	return most
}

// Pot is the sum of the bets.
func (p *Public) Pot() (sum int) {
	for _, s := range p.Seats {
		sum += s.Bet
	}
	return sum
}

// Count returns how many seats pass the test.
func (p *Public) Count(test func(Seat) bool) (n int) {
	for _, s := range p.Seats {
		if test(s) {
			n++
		}
	}
	return n
}

// Left is how many players have not been eliminated.
func (p *Public) Left() int { return len(p.Seats) - p.Count(Seat.Out) }

// withChipsAfter returns the first seat after the given one that has a stack, or else the very next.
func (p *Public) withChipsAfter(seat int) int {
	for step := range p.Seats {
		if next := (seat + 1 + step) % len(p.Seats); p.Seats[next].Stack > 0 {
			return next
		}
	}
	return (seat + 1) % len(p.Seats)
}

// A View is what a bet_request tells a player, less the fields that only one of the referees sends.
// Features and baselines are made from it alone.
type View struct {
	Public
	Me   int
	Hole [2]Card
}

// ToCall is what the player must add to match the largest bet, which may be more than its stack.
func (v *View) ToCall() int { return v.BuyIn() - v.Seats[v.Me].Bet }

// Effective is the most that the player can lose in the hand, with what it has already bet.
func (v *View) Effective() (most int) {
	for i, s := range v.Seats {
		if i != v.Me && s.Active() {
			most = max(most, s.Stack+s.Bet)
		}
	}
	return min(most, v.Seats[v.Me].Stack+v.Seats[v.Me].Bet)
}

// Price is a call's share of the pot that the player could then win.
func (v *View) Price() float64 {
	me := v.Seats[v.Me]
	call := min(v.ToCall(), me.Stack)
	pot := call
	for _, s := range v.Seats {
		pot += min(s.Bet, me.Bet+call)
	}
	return float64(call) / float64(max(1, pot))
}

// Raise returns the reply that raises by a share of the pot as it would be after a call, or by the least allowed.
func (v *View) Raise(share float64) int {
	return v.ToCall() + max(v.MinimumRaise, 2*v.SmallBlind, int(share*float64(v.Pot()+v.ToCall())))
}

// The network's actions are fold, call, these raises, and all-in.
var raiseShares = [...]float64{0, 0.5, 1, 2}

const (
	fold = iota
	call
	firstRaise
	allIn       = firstRaise + len(raiseShares)
	actionCount = allIn + 1
)

// Reply returns the chips that one of the network's actions adds.
func (v *View) Reply(action int) int {
	switch {
	case action == call:
		return v.ToCall()
	case action == allIn:
		return v.Seats[v.Me].Stack
	case action >= firstRaise && action < allIn:
		return v.Raise(raiseShares[action-firstRaise])
	}
	return 0
}

// mask leaves one action for each move that makes a difference.
func (v *View) mask(legal []bool) {
	most, last := v.Effective()-v.Seats[v.Me].Bet, v.ToCall()
	legal[fold], legal[call], legal[allIn] = last > 0, true, most > last
	for action := firstRaise; action < allIn; action++ {
		reply := v.Reply(action)
		legal[action], last = reply > last && reply < most, reply
	}
}

// Fingerprint implements [env.Fingerprinter], since a bot keeps no memory between requests.
func (v *View) Fingerprint(int) uint64 {
	hash := hashrand.Uint64(uint64(SetOf(v.Hole[:]...)), uint64(SetOf(v.Board()...)), uint64(v.Dealer), uint64(v.Me))
	for _, s := range v.Seats {
		hash = hashrand.Uint64(hash, uint64(s.Stack)<<32^uint64(s.Bet))
	}
	return hash
}
