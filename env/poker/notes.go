package poker

import (
	"slices"

	"github.com/dashgym/dashgym/env/feature"
)

const streets = 4

// Notes are what one seat remembers of a game: the betting of the hand so far, and each player's habits. The protocol
// lists no moves, so both are inferred from the states of that seat's requests and of the showdowns. Any of those may
// be missed or repeated. The zero value knows nothing.
type Notes struct {
	habits [MaxSeats][habitCount]tally
	hand   betting

	// The hand that is being played, or that comes next:
	seats  int // 0 if it is not known
	dealer int
	start  [MaxSeats]int // each player's chips
}

// A tally is how often a player did something, out of the times that it could have.
type tally struct{ hits, tries float32 }

func (t *tally) add(hit bool) { t.hits, t.tries = t.hits+float32(feature.Bit(hit)), t.tries+1 }

// The habits. One that is told apart before and after the flop takes two numbers.
const (
	playsHands = iota
	stakesMuch
	reachesShowdown
	showsRank
	showsNothing
	raisesBig
	raises
	_
	foldsToUs
	_
	habitCount
)

// betting is what a seat has seen of one hand, up to its latest request.
type betting struct {
	asked  bool
	me     int
	hole   [2]Card
	street int
	seats  [MaxSeats]Seat
	buyIn  int

	opening    [streets]int // the bet that everyone had made when the street began
	raises     [streets]int
	ownRaises  [streets]int
	lastRaiser [streets]int // a seat, or nobody
	raisesBy   [MaxSeats]int
	turns      int // the seat's earlier ones on this street
	passed     int // the rivals who have checked or called since the last raise on it
}

func (p *Public) street() int { return max(0, p.Shown-2) }

// Request takes in a bet_request.
func (n *Notes) Request(v *View) {
	h, street, mine := &n.hand, v.street(), v.Seats[v.Me].Bet
	switch {
	case !h.asked || h.me != v.Me || h.hole != v.Hole || n.dealer != v.Dealer || n.seats != len(v.Seats) ||
		street < h.street || mine < h.seats[v.Me].Bet:
		n.expect(v.Seats, v.Dealer)
		*h = betting{me: v.Me, hole: v.Hole, lastRaiser: [streets]int{nobody, nobody, nobody, nobody}}
	case street == h.street && slices.Equal(v.Seats, h.seats[:n.seats]):
		return
	default:
		n.noteOwnMove(mine, v.Seats)
	}

	first := v.Me + 1 // of the seats that have acted on this street since the last request
	if h.turns++; !h.asked || street > h.street {
		first, h.turns, h.passed = v.Dealer+1, 0, 0
		if street == 0 {
			first = v.playerAfter(v.playerAfter(v.Dealer)) + 1
		}
		for later := h.street + 1; later <= street; later++ {
			h.opening[later] = mine
		}
	}
	n.noteRivalsMoves(v, first)
	h.asked, h.street, h.buyIn = true, street, v.BuyIn()
	copy(h.seats[:], v.Seats)
}

// playerAfter returns the next seat that has not been eliminated.
func (p *Public) playerAfter(seat int) int {
	for range p.Seats {
		if seat = (seat + 1) % len(p.Seats); !p.Seats[seat].Out() {
			break
		}
	}
	return seat
}

// expect notes the chips with which a hand starts. If they cannot be those of the same game, it forgets the players.
func (n *Notes) expect(seats []Seat, dealer int) {
	if n.seats != len(seats) {
		clear(n.habits[:])
	}
	for i, s := range seats {
		if n.start[i] == 0 && !s.Out() {
			clear(n.habits[:])
		}
		n.start[i] = s.Stack + s.Bet
	}
	n.seats, n.dealer = len(seats), dealer
}

// noteOwnMove works out from what the seat has paid by now whether it answered its last request with a raise, and
// if so, who gave way.
func (n *Notes) noteOwnMove(paid int, seats []Seat) {
	h := &n.hand
	if paid <= h.buyIn {
		return
	}
	h.noteRaise(h.me, h.street)
	h.ownRaises[h.street]++
	for i, s := range seats {
		if i != h.me && h.seats[i].canAct() {
			n.habits[i][foldsToUs+min(h.street, 1)].add(s.Folded && !s.Out())
		}
	}
}

func (h *betting) noteRaise(seat, street int) {
	h.raises[street]++
	h.raisesBy[seat]++
	h.lastRaiser[street], h.passed = seat, 0
}

// noteRivalsMoves goes round the table up to the seat itself. Each rival has acted once at most, so one whose bet is
// above all those before it has raised.
func (n *Notes) noteRivalsMoves(v *View, first int) {
	h, street, mine := &n.hand, v.street(), v.Seats[v.Me].Bet
	level, players := max(mine, 2*v.SmallBlind), v.Count(Seat.Active)
	for i := first % len(v.Seats); i != v.Me; i = (i + 1) % len(v.Seats) {
		s := v.Seats[i]
		leftBefore := street > 0 && h.turns == 0 && (s.Bet < mine || s.Bet == mine && s.Stack == 0)
		if s.Out() || h.asked && !h.seats[i].canAct() || leftBefore {
			continue
		}
		raised := s.Bet > level
		if n.habits[i][raises+min(street, 1)].add(raised); raised {
			n.habits[i][raisesBig].add(s.Bet-level > 2*level*players) // about twice the pot
			h.noteRaise(i, street)
			level = s.Bet
		} else if s.Active() {
			h.passed++
		}
	}
}

// A Showdown is what every player is told after a hand, whether or not anyone had to show cards.
type Showdown struct {
	Public // with the pots paid out
	Won    [MaxSeats]int
	// Holes count only where they were Revealed.
	Holes    [MaxSeats][2]Card
	Revealed [MaxSeats]bool
}

func (t *Table) showdown() Showdown {
	return Showdown{Public: t.Public, Won: t.Won, Holes: t.Holes, Revealed: t.Revealed}
}

// Showdown takes in the end of a hand.
func (n *Notes) Showdown(s *Showdown) {
	if paid, ok := n.payments(s); ok {
		if n.hand.asked {
			n.noteOwnMove(paid[n.hand.me], s.Seats)
		}
		n.noteHand(s, &paid)
	}
	n.hand.asked = false
	n.expect(s.Seats, s.withChipsAfter(s.Dealer))
}

// payments returns what each player has put into the hand, unless its start was missed.
func (n *Notes) payments(s *Showdown) (paid [MaxSeats]int, ok bool) {
	if n.seats != len(s.Seats) || n.dealer != s.Dealer {
		return paid, false
	}
	for i, seat := range s.Seats {
		if paid[i] = n.start[i] + s.Won[i] - seat.Stack; paid[i] < 0 || paid[i] > n.start[i] {
			return paid, false
		}
	}
	return paid, true
}

func (n *Notes) noteHand(s *Showdown, paid *[MaxSeats]int) {
	contenders := 0
	for i, seat := range s.Seats {
		contenders += feature.Bit(n.start[i] > 0 && !seat.Folded)
	}
	for i, seat := range s.Seats {
		if n.start[i] == 0 {
			continue
		}
		habits, played := &n.habits[i], paid[i] > 2*s.SmallBlind
		if habits[playsHands].add(played); played {
			habits[stakesMuch].add(3*paid[i] > n.start[i])
			habits[reachesShowdown].add(contenders > 1 && !seat.Folded)
		}
		if s.Revealed[i] && played {
			board := SetOf(s.Board()...)
			habits[showsRank].hits += float32(holeStandings()[holeClass(s.Holes[i])])
			habits[showsRank].tries++
			habits[showsNothing].add((board | SetOf(s.Holes[i][:]...)).Value().class() == board.Value().class())
		}
	}
}
