package poker

import (
	"fmt"
	"strings"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/poker"
)

// show tells a person what a bet_request would tell a bot in the seat.
func show(game env.Game, seat int) string {
	table := game.(*poker.Game).Table()
	seen := table.View(seat)
	var text strings.Builder
	fmt.Fprintf(&text, "Hand %d, blinds %d/%d. Pot: %d. Board: %v\n", table.Round+1, seen.SmallBlind, 2*seen.SmallBlind, seen.Pot(), seen.Board())
	for i, s := range seen.Seats {
		var remarks []string
		if i == seat && table.DealtIn[seat] {
			remarks = append(remarks, fmt.Sprintf("you hold %v", seen.Hole))
		}
		if i == seen.Dealer {
			remarks = append(remarks, "dealer")
		}
		if s.Out() {
			remarks = append(remarks, "out")
		} else if s.Folded {
			remarks = append(remarks, "folded")
		}
		line := fmt.Sprintf("  seat %d: stack %5d, bet %5d  %s", i, s.Stack, s.Bet, strings.Join(remarks, ", "))
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	if table.Asking == seat {
		fmt.Fprintf(&text, "To call: %d", min(seen.ToCall(), seen.Seats[seat].Stack))
	}
	return strings.TrimSpace(text.String())
}
