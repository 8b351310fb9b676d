package poker

import (
	"fmt"

	"github.com/dashgym/dashgym/env"
)

const (
	pictureWidth = 72
	movesShown   = 6
)

// A played move is what a reply came to.
type played struct {
	round, seat int
	move        string
	paid        int
}

// play is [Table.reply], and keeps the last few moves for pictures.
func (t *Table) play(chips int) {
	p := played{round: t.Round, seat: t.Asking}
	p.move, p.paid = t.reply(chips)
	t.moves[t.replies%movesShown] = p
	t.replies++
}

func (t *Table) latestMoves() (lines []string) {
	for i := max(0, t.replies-movesShown); i < t.replies; i++ {
		p := t.moves[i%movesShown]
		line := fmt.Sprintf("seat %d: %s", p.seat, p.move)
		if p.paid > 0 {
			line += fmt.Sprint(" ", p.paid)
		}
		if p.round != t.Round {
			line += fmt.Sprintf(" (hand %d)", p.round+1)
		}
		lines = append(lines, line)
	}
	return lines
}

// picture shows every player's cards, and the latest moves. It calls one seat "you", unless that is nobody.
func (t *Table) picture(you int) env.Picture {
	lines := []string{
		fmt.Sprintf("Board: %-16s Pot: %d", cardsText(t.Board()), t.Pot()), "",
		fmt.Sprintf("%-5s %-6s %8s %8s  %-5s", "seat", "", "stack", "bet", "cards"),
	}
	for seat, s := range t.Seats {
		var role, cards string
		if seat == t.Dealer {
			role = "dealer"
		}
		if t.DealtIn[seat] {
			cards = cardsText(t.Holes[seat][:])
		}
		name := fmt.Sprint(seat)
		if seat == you {
			name += " you"
		}
		lines = append(lines, fmt.Sprintf("%-5s %-6s %8d %8d  %-5s  %s", name, role, s.Stack, s.Bet, cards, t.remark(seat)))
	}
	lines = append(append(lines, ""), t.latestMoves()...)
	p := env.TextPicture(pictureWidth, len(t.Seats)+4+movesShown, lines)
	p.Caption = fmt.Sprintf("hand %d, blinds %d/%d", t.Round+1, t.SmallBlind, 2*t.SmallBlind)
	return p
}

func (t *Table) remark(seat int) string {
	switch s := t.Seats[seat]; {
	case t.Won[seat] > 0 && t.Revealed[seat]:
		return fmt.Sprintf("takes %d with %s", t.Won[seat], classNames[t.hand(seat).class()])
	case t.Won[seat] > 0:
		return fmt.Sprint("takes ", t.Won[seat])
	case s.Out():
		return "out"
	case s.Folded:
		return "folded"
	case s.Stack == 0:
		return "all-in"
	case seat == t.Asking:
		return "to act"
	}
	return ""
}
