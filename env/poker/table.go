// Package poker is Lean Poker: no-limit Texas hold'em, played until one bot has all the chips, with the oddities of
// the contest's croupier. docs/poker.md has the rules.
package poker

import "slices"

// BadReply stands for an answer that is late or not a number. It puts the player out.
const BadReply = -1

const (
	nobody    = -1
	maxBlinds = 40 // doublings, after which no stack is large enough to tell
)

var liveBlinds = []int{2, 3, 5, 10, 15, 20, 30, 40, 50, 70, 100, 150, 200, 300, 500, 1000, 2000}

// A Table is the referee. Its fields are for reading.
type Table struct {
	Public
	Classic  bool // the croupier's blinds, not the live server's
	Round    int
	Asking   int // the seat whose reply is awaited, or -1 between hands
	BetIndex int

	Holes    [MaxSeats][2]Card
	DealtIn  [MaxSeats]bool
	Won      [MaxSeats]int  // in the hand that has just ended
	Revealed [MaxSeats]bool // at its showdown
	Fallen   []int          // the seats that have been eliminated, the lowest in rank first

	board   [5]Card
	blinds  [2]int // the seats that have yet to post
	opener  int
	pointer int
	played  bool // a hand, so that the button moves before the next

	runout runout

	moves   [movesShown]played // a ring
	replies int
}

// sit starts a game.
func (t *Table) sit(stacks []int, dealer, round int, classic bool) {
	*t = Table{Public: Public{Seats: t.Seats[:0], Dealer: dealer}, Fallen: t.Fallen[:0], Classic: classic, Round: round, Asking: nobody}
	for _, stack := range stacks {
		t.Seats = append(t.Seats, Seat{Stack: stack})
	}
}

// Over reports whether the game is.
func (t *Table) Over() bool { return t.Asking == nobody && t.Left() < 2 }

func (t *Table) smallBlind() int {
	if t.Classic {
		return 10 << min(t.Round/len(t.Seats)/3, maxBlinds)
	}
	level := min(t.Round/10, len(liveBlinds)-1)
	return liveBlinds[level] << min(t.Round/10-level, maxBlinds)
}

// cardsNeeded is how many the next hand takes.
func (t *Table) cardsNeeded() int { return 2*t.Left() + len(t.board) }

// deal starts the next hand, and plays it as far as the first request. It may end without one.
func (t *Table) deal(deck []Card) {
	if t.played {
		t.Dealer, t.Round = t.withChipsAfter(t.Dealer), t.Round+1
	}
	t.played, t.SmallBlind, t.Cards, t.Shown = true, t.smallBlind(), [5]Card{}, 0
	t.Won, t.Revealed, t.DealtIn = [MaxSeats]int{}, [MaxSeats]bool{}, [MaxSeats]bool{}
	seat, players := t.Dealer, t.Left()
	for i := range players {
		seat = t.withChipsAfter(seat)
		t.Holes[seat], t.DealtIn[seat], t.Seats[seat].Folded = [2]Card{deck[i], deck[players+i]}, true, false
	}
	t.board = [5]Card(deck[2*players:])
	t.blinds[0] = t.withChipsAfter(t.Dealer)
	t.blinds[1] = t.withChipsAfter(t.blinds[0])
	t.openStreet(0)
	t.advance()
}

func (t *Table) openStreet(minimumRaise int) {
	t.pointer, t.BetIndex, t.MinimumRaise, t.opener = t.withChipsAfter(t.Dealer), 0, minimumRaise, nobody
}

func (t *Table) streetOver() bool {
	least := len(t.Seats)
	if t.Shown == 0 {
		least += 2
	}
	if t.BetIndex < least {
		return false
	}
	buyIn := t.BuyIn()
	return !slices.ContainsFunc(t.Seats, func(s Seat) bool { return s.canAct() && s.Bet < buyIn })
}

// advance goes on until a player has to be asked or the hand is over.
func (t *Table) advance() {
	for {
		for ; !t.streetOver(); t.pass() {
			if !t.Seats[t.pointer].canAct() {
				continue
			}
			blind := slices.Index(t.blinds[:], t.pointer)
			if blind < 0 {
				t.Asking = t.pointer
				return
			}
			t.blinds[blind] = nobody
			t.pay(t.SmallBlind << blind)
		}
		if t.Shown == len(t.board) || t.Count(Seat.canAct) < 2 {
			t.noteRunout()
			t.Cards, t.Shown, t.Asking = t.board, len(t.board), nobody
			t.settle()
			return
		}
		t.Shown = max(3, t.Shown+1)
		copy(t.Cards[:], t.board[:t.Shown])
		t.openStreet(2 * t.SmallBlind)
	}
}

func (t *Table) pass() { t.pointer, t.BetIndex = (t.pointer+1)%len(t.Seats), t.BetIndex+1 }

// reply plays the answer of the seat that is being asked, and returns the move that it came to.
func (t *Table) reply(chips int) (move string, paid int) {
	if chips < 0 && t.Left() > 1 {
		t.Seats[t.pointer], move = Seat{}, "out"
	} else {
		move, paid = t.pay(max(0, chips))
	}
	t.pass()
	t.advance()
	return move, paid
}

func (t *Table) pay(chips int) (move string, paid int) {
	s := &t.Seats[t.pointer]
	toCall := t.BuyIn() - s.Bet
	switch {
	case chips >= s.Stack:
		move, paid = "allin", s.Stack
	case chips > 0 && chips >= toCall+t.MinimumRaise:
		move, paid = "raise", chips
	case toCall == 0:
		move = "check"
	case chips >= toCall:
		move, paid = "call", toCall
	default:
		move, s.Folded = "fold", true
	}
	s.Stack, s.Bet, t.MinimumRaise = s.Stack-paid, s.Bet+paid, max(t.MinimumRaise, paid-toCall)
	if paid > toCall {
		t.opener = t.pointer
	}
	return move, paid
}

// View returns what the seat knows. It holds until the table changes.
func (t *Table) View(seat int) View { return View{t.Public, seat, t.Holes[seat]} }
