package ltg

import (
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// A history is the moves of a match. A copy shares those that the real match has played, which may be 200,000.
type history struct {
	shared, own []Move
	copied      bool // so that own will be written over, and cannot be shared
}

func (h *history) all() []Move {
	if len(h.shared) == 0 {
		return h.own
	}
	return slices.Concat(h.shared, h.own)
}

func (h *history) last() Move {
	for _, moves := range [...][]Move{h.own, h.shared} {
		if len(moves) > 0 {
			return moves[len(moves)-1]
		}
	}
	return Move{}
}

func (h *history) copyOver(old history) history {
	if !old.copied {
		old.own = nil
	}
	if !h.copied {
		return history{shared: h.own, own: old.own[:0], copied: true}
	}
	return history{shared: h.shared, own: append(old.own[:0], h.own...), copied: true}
}

// CopyTo implements [env.Copier]. The copy is of the game's version. A search has to call [Game.Redraw] on it.
func (g *Game) CopyTo(dst env.Game) env.Game {
	c, _ := dst.(*Game)
	if c == nil {
		c = &Game{match: new(match)}
	}
	moves, surveys := g.moves.copyOver(c.moves), c.surveys
	c.version, *c.match = g.version, *g.match
	c.moves, c.surveys = moves, surveys
	c.forgetSurveys()
	for seat := range c.jobs {
		c.jobs[seat].me, c.jobs[seat].foe = &c.state.Sides[seat], &c.state.Sides[1-seat]
	}
	return c
}

// Redraw implements [env.Redrawer]. The protocol shows all but the opponent's plan, so this drops the macro that the
// opponent has under way. What it has built stays, and it chooses anew at its next turn.
func (g *Game) Redraw(seat int, _ uint64) {
	g.jobs[1-seat], g.lastMacro[1-seat] = Job{}, [newestVersion + 1]int{}
	g.forgetSurveys()
}

// Key implements [env.Copier]. It reads the vitalities and the outermost card of each field.
func (g *Game) Key() uint64 {
	key := uint64(g.state.Played)
	for player := range g.state.Sides {
		side := &g.state.Sides[player]
		for slot, v := range &side.Field {
			bits := uint64(uint32(side.Vitality[slot]))<<32 | uint64(v.number)<<16 | uint64(v.card)<<8 | uint64(v.count)
			key = (key ^ key>>31 ^ bits) * 0x9e3779b97f4a7c15
		}
	}
	return hashrand.Uint64(key)
}
