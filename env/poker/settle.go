package poker

import (
	"math"
	"slices"
)

// The points for the first two places.
const (
	firstPrize  = 5
	secondPrize = 3
)

// settle pays out the pots and eliminates those left with nothing.
func (t *Table) settle() {
	var room [MaxSeats]int
	for winners := t.winners(room[:0]); len(winners) > 0; winners = t.winners(room[:0]) {
		limit, pot := math.MaxInt, 0
		for _, seat := range winners {
			limit = min(limit, t.Seats[seat].Bet)
		}
		for i := range t.Seats {
			taken := min(t.Seats[i].Bet, limit)
			t.Seats[i].Bet, pot = t.Seats[i].Bet-taken, pot+taken
		}
		for i, seat := range winners {
			share := (pot + len(winners) - 1 - i) / len(winners) // the first get the odd chips
			t.Seats[seat].Stack, t.Won[seat] = t.Seats[seat].Stack+share, t.Won[seat]+share
		}
	}
	first := t.withChipsAfter(t.Dealer)
	for step := range t.Seats {
		seat := (first + step) % len(t.Seats)
		if t.Seats[seat].Bet = 0; t.DealtIn[seat] && t.Seats[seat].Stack == 0 {
			t.Fallen = append(t.Fallen, seat)
		}
	}
}

// winners goes round the contenders for the next pot, who show their cards unless they are already beaten.
func (t *Table) winners(winners []int) []int {
	contends := func(s Seat) bool { return s.Active() && s.Bet > 0 }
	if t.Count(contends) == 1 {
		return append(winners, slices.IndexFunc(t.Seats, contends))
	}
	first := t.opener
	if first == nobody {
		first = t.withChipsAfter(t.Dealer)
	}
	var best Value
	for step := range t.Seats {
		seat := (first + step) % len(t.Seats)
		if !contends(t.Seats[seat]) {
			continue
		}
		value := t.hand(seat)
		if value > best {
			best, winners = value, winners[:0]
		}
		if value == best {
			winners, t.Revealed[seat] = append(winners, seat), true
		}
	}
	return winners
}

func (t *Table) hand(seat int) Value {
	return (SetOf(t.board[:]...) | SetOf(t.Holes[seat][:]...)).Value()
}

// ranking lists the seats that have played, from first to last, once the game is over.
func (t *Table) ranking() []int {
	ranking := slices.Clone(t.Fallen)
	if survivor := t.withChipsAfter(0); t.Seats[survivor].Stack > 0 {
		ranking = append(ranking, survivor)
	}
	slices.Reverse(ranking)
	return ranking
}

// Points is what the seat has won, which is nothing until the game is over.
func (t *Table) Points(seat int) int {
	if !t.Over() {
		return 0
	}
	switch slices.Index(t.ranking(), seat) {
	case 0:
		return firstPrize
	case 1:
		return secondPrize
	}
	return 0
}

// worth returns the points that each seat's chips are worth between hands or, if bare, only those that it has won.
func (t *Table) worth(bare bool) (worth [MaxSeats]float64) {
	var room [MaxSeats]int
	chips := room[:len(t.Seats)]
	for seat, s := range t.Seats {
		chips[seat] = s.Stack
	}
	bare = bare || t.Over()
	for seat := range chips {
		if bare {
			worth[seat] = float64(t.Points(seat))
		} else {
			worth[seat] = expectedPoints(chips, seat)
		}
	}
	return worth
}

// expectedPoints is the independent chip model: each place goes by lot, in proportion to the chips.
func expectedPoints(chips []int, seat int) float64 {
	total := 0
	for _, stack := range chips {
		total += stack
	}
	if chips[seat] == 0 {
		return 0
	}
	mine, all := float64(chips[seat]), float64(total)
	points := firstPrize * mine / all
	for other, stack := range chips {
		if other != seat {
			points += secondPrize * float64(stack) / all * mine / (all - float64(stack))
		}
	}
	return points
}
