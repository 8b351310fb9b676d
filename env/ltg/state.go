// Package ltg is Lambda: The Gathering, a duel in which each player builds combinator programs one card at a time.
// It also has the compiler that turns lambda terms into moves: see [Term]. docs/ltg.md has the rules.
package ltg

import "math/bits"

// The game's constants.
const (
	Slots    = 256
	MaxTurns = 100_000 // of each player

	lastSlot        = Slots - 1
	maxNumber       = 65535
	startVitality   = 10_000
	maxApplications = 1000
)

// A Side is one player's slots.
type Side struct {
	Vitality [Slots]int32
	Field    [Slots]Value
	Alive    int
	zombies  [Slots / 64]uint64
}

func (s *Side) alive(slot int) bool { return s.Vitality[slot] > 0 }

func (s *Side) setVitality(slot, vitality int) {
	if s.alive(slot) {
		s.Alive--
	}
	s.Vitality[slot] = int32(vitality)
	s.zombies[slot/64] &^= 1 << (slot % 64)
	if vitality > 0 {
		s.Alive++
	} else if vitality < 0 {
		s.zombies[slot/64] |= 1 << (slot % 64)
	}
}

// A State is the referee. Its fields are for reading.
type State struct {
	Sides  [2]Side
	Played int // moves, by both players
}

// NewState returns the start of a match.
func NewState() *State {
	s := new(State)
	s.reset()
	return s
}

func (s *State) reset() {
	*s = State{}
	for slot := range 2 * Slots {
		s.Sides[slot%2].setVitality(slot/2, startVitality)
	}
}

// Mover is the player whose turn it is.
func (s *State) Mover() int { return s.Played % 2 }

// Turn is the number of the last move's turn.
func (s *State) Turn() int { return (s.Played + 1) / 2 }

// over reports whether the match has ended. It is to be asked after a move, before the next zombies run.
func (s *State) over() bool {
	return s.Sides[0].Alive == 0 || s.Sides[1].Alive == 0 || s.Played == 2*MaxTurns
}

// points is what the player gets from a match that is over.
func (s *State) points(player int) int {
	switch mine, theirs := s.Sides[player].Alive, s.Sides[1-player].Alive; {
	case mine == theirs:
		return 1
	case mine < theirs:
		return 0
	case theirs == 0:
		return 6
	}
	return 2
}

// runZombies is the start of the mover's turn. Doing it twice does nothing more.
func (s *State) runZombies() {
	me := &s.Sides[s.Mover()]
	for word := range me.zombies {
		for me.zombies[word] != 0 {
			slot := word*64 + bits.TrailingZeros64(me.zombies[word])
			m := machine{me: me, foe: &s.Sides[1-s.Mover()], sign: -1}
			m.apply(me.Field[slot], Value{})
			me.Field[slot] = Value{}
			me.setVitality(slot, 0)
		}
	}
}

// Play plays the mover's turn, and reports whether the move ran without an error.
func (s *State) Play(move Move) (ok bool) {
	s.runZombies()
	m := machine{me: &s.Sides[s.Mover()], foe: &s.Sides[1-s.Mover()], sign: 1}
	s.Played++
	return m.play(move)
}
