package ltg

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/textfile"
)

const (
	recordVersion = 2 // only for a varied start; other records are still of version 1
	maxFieldText  = 10_000
)

type record struct {
	Version int      `json:"version"`
	Moves   []string `json:"moves"`
	Start   *start   `json:"start,omitempty"`
	Forfeit *int     `json:"forfeit,omitempty"` // the player that broke the protocol after them
}

// Record implements [env.Recorder].
func (g *Game) Record([][]int) any {
	moves := g.Moves()
	r := record{Version: 1, Moves: make([]string, len(moves)), Start: g.start}
	if g.start != nil {
		r.Version = recordVersion
	}
	for i, move := range moves {
		r.Moves[i] = move.String()
	}
	if g.forfeited != None {
		r.Forfeit = new(g.forfeited)
	}
	return r
}

// A playback has a step for each move.
type playback struct {
	*State
	moves []Move
}

func replay(text []byte) (env.Playback, error) {
	var r record
	switch err := textfile.UnmarshalUpTo(recordVersion, text, &r); {
	case err != nil:
		return nil, err
	case r.Moves == nil:
		return nil, errors.New(`it has no "moves"`)
	}
	p := &playback{NewState(), make([]Move, len(r.Moves))}
	if r.Start != nil {
		if all := slices.Concat(r.Start[0][:], r.Start[1][:]); slices.Min(all) < 0 || slices.Max(all) > maxNumber {
			return nil, fmt.Errorf(`"start" has a vitality outside 0 to %d`, maxNumber)
		}
		p.setStart(r.Start)
	}
	for i, move := range r.Moves {
		var err error
		if p.moves[i], err = ParseMove(move); err != nil {
			return nil, fmt.Errorf("move %d: %w", i+1, err)
		}
	}
	return p, nil
}

func (p *playback) Next() bool {
	if p.Played == len(p.moves) || p.over() {
		return false
	}
	p.Play(p.moves[p.Played])
	return true
}

type printedSlot struct {
	Vitality int32  `json:"vitality"`
	Field    string `json:"field"`
}

type result struct {
	Turns int                       `json:"turns"`
	Alive [2]int                    `json:"alive"`
	Slots [2]map[string]printedSlot `json:"slots"`
}

func (p *playback) Result() any {
	r := result{Turns: p.Turn()}
	for player := range p.Sides {
		side := &p.Sides[player]
		r.Alive[player], r.Slots[player] = side.Alive, map[string]printedSlot{}
		for slot := range Slots {
			if side.changed(slot) {
				r.Slots[player][strconv.Itoa(slot)] = printedSlot{side.Vitality[slot], side.Field[slot].Text(maxFieldText)}
			}
		}
	}
	return r
}

func (s *Side) changed(slot int) bool {
	return s.Vitality[slot] != startVitality || s.Field[slot] != Value{}
}

func (p *playback) Draw() env.Picture { return p.picture(p.moves[:p.Played], None) }
