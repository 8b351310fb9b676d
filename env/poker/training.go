package poker

import (
	"github.com/dashgym/dashgym/internal/hashrand"
)

// This file has two aids to training. Neither changes the cards or the score.

// runouts is how many boards an all-in's worth is averaged over.
const runouts = 24

// What a random number of a level is for. The deal uses 1 and 2.
const (
	forRunouts = 3 + iota
	forLosses
)

// A runout is a hand whose betting ended before the river, as it stood then.
type runout struct {
	seats  [MaxSeats]Seat
	shown  int
	fallen int
	due    bool
}

// noteRunout is called when the betting is over, before the rest of the board is shown.
func (t *Table) noteRunout() {
	if t.runout.due = t.Shown < len(t.board) && t.Count(Seat.Active) > 1; t.runout.due {
		t.runout.shown, t.runout.fallen = t.Shown, len(t.Fallen)
		copy(t.runout.seats[:], t.Seats)
	}
}

// equity returns what each seat could expect to be worth after the hand that has just been run out, before the last
// cards fell. Paying that in place of the result takes their luck out of the reward, and leaves its mean as it was.
func (g *Game) equity() (worth [MaxSeats]float64) {
	t, trial := &g.table, &g.trial
	seen := SetOf(t.board[:t.runout.shown]...)
	for seat := range t.Seats {
		if t.DealtIn[seat] {
			seen |= SetOf(t.Holes[seat][:]...)
		}
	}
	g.pcg.Seed(hashrand.Uint64(g.level.Seed, forRunouts), hashrand.Uint64(uint64(t.Round)))
	seats, fallen := trial.Seats, trial.Fallen
	*trial = *t
	trial.Seats, trial.Fallen = seats, fallen
	for range runouts {
		trial.Seats = append(trial.Seats[:0], t.runout.seats[:len(t.Seats)]...)
		trial.Fallen = append(trial.Fallen[:0], t.Fallen[:t.runout.fallen]...)
		taken := seen
		for i := t.runout.shown; i < len(t.board); i++ {
			trial.board[i] = drawCard(g.random, &taken)
		}
		trial.settle()
		for seat, w := range trial.worth(false) {
			worth[seat] += w / runouts
		}
	}
	return worth
}

// drawLosses picks the seats that miss some of the protocol's messages in this game, and how many.
func (g *Game) drawLosses(share float64) {
	for seat := range g.table.Seats {
		if g.losses[seat] = 0; hashrand.Float64(g.level.Seed, forLosses, uint64(seat)) < share {
			g.losses[seat] = hashrand.Float64(g.level.Seed, forLosses, uint64(seat), 1)
		}
	}
}

// befalls reports whether something that has this chance happens to the seat now.
func (g *Game) befalls(seat int, chance float64) bool {
	return chance > 0 && hashrand.Float64(g.level.Seed, forLosses, uint64(seat), uint64(g.table.replies), uint64(g.table.Round)) < chance
}

// tellAsked shows the request to the notes of the seat that is being asked. A seat with losses may have restarted.
func (g *Game) tellAsked() {
	seat := g.table.Asking
	if loss := g.losses[seat]; g.befalls(seat, loss*loss*loss*loss) {
		g.notes[seat] = Notes{}
	}
	view := g.table.View(seat)
	g.notes[seat].Request(&view)
}

// tellAll shows the end of the hand to the notes of those who play on.
func (g *Game) tellAll() {
	showdown := g.table.showdown()
	for seat, s := range g.table.Seats {
		if !s.Out() && !g.befalls(seat, g.losses[seat]) {
			g.notes[seat].Showdown(&showdown)
		}
	}
}
