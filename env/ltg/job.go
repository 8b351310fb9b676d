package ltg

import "slices"

// A Job is moves that are meant to be played in a row, and what they depend on.
type Job struct {
	Moves   []Move
	needs   []int // the slots that have to live
	guards  []guard
	grace   int // how many moves are played whatever happens, since they revive what the job needs
	me, foe *Side
}

// A guard is a range in which a slot's vitality has to stay.
type guard struct {
	foes              bool
	slot, least, most int
}

func living(slot int) guard { return guard{slot: slot, least: 1, most: maxNumber} }
func dead(slot int) guard   { return guard{slot: slot, least: -1} }

// affords is the guard of a payer, which has to outlive the payment.
func affords(slot, amount int) guard { return guard{slot: slot, least: amount + 1, most: maxNumber} }

func (g guard) ofFoe() guard {
	g.foes = true
	return g
}

func (g guard) holds(me, foe *Side) bool {
	if g.foes {
		me = foe
	}
	vitality := int(me.Vitality[g.slot])
	return vitality >= g.least && vitality <= g.most
}

func (j *Job) guarded() bool {
	return !slices.ContainsFunc(j.guards, func(g guard) bool { return !g.holds(j.me, j.foe) })
}

// Next returns the next move, unless there is none or the opponent has broken what the job needs.
func (j *Job) Next() (Move, bool) {
	switch {
	case len(j.Moves) == 0:
		return Move{}, false
	case j.grace > 0:
		j.grace--
	case slices.ContainsFunc(j.needs, func(slot int) bool { return !j.me.alive(slot) }) || !j.guarded():
		return Move{}, false
	}
	move := j.Moves[0]
	j.Moves = j.Moves[1:]
	return move, true
}
