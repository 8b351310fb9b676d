package ltg

import "slices"

// A Job is moves that are meant to be played in a row, and what they depend on.
type Job struct {
	Moves []Move
	needs []int       // the slots that have to live
	holds func() bool // anything else; may be nil
	side  *Side
}

// Next returns the next move, unless there is none or the opponent has broken what the job needs.
func (j *Job) Next() (Move, bool) {
	if len(j.Moves) == 0 || slices.ContainsFunc(j.needs, func(slot int) bool { return !j.side.alive(slot) }) || j.holds != nil && !j.holds() {
		return Move{}, false
	}
	move := j.Moves[0]
	j.Moves = j.Moves[1:]
	return move, true
}
