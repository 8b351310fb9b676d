package poker

import (
	"fmt"

	"github.com/dashgym/dashgym/env"
)

const (
	pictureWidth = 72
	movesShown   = 6
)

// picture shows every player's cards, and the hand's latest moves.
func (t *Table) picture(moves []string) env.Picture {
	lines := []string{
		fmt.Sprintf("Board: %-16s Pot: %d", cardsText(t.Board()), t.Pot()), "",
		fmt.Sprintf("%-4s %-6s %8s %8s  %-5s", "seat", "", "stack", "bet", "cards"),
	}
	for seat, s := range t.Seats {
		var role, cards string
		if seat == t.Dealer {
			role = "dealer"
		}
		if t.DealtIn[seat] {
			cards = cardsText(t.Holes[seat][:])
		}
		lines = append(lines, fmt.Sprintf("%-4d %-6s %8d %8d  %-5s  %s", seat, role, s.Stack, s.Bet, cards, t.remark(seat)))
	}
	lines = append(append(lines, ""), moves[max(0, len(moves)-movesShown):]...)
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
