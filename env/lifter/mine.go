// Package lifter is Lambda Lifter, with flooding, trampolines, beards and higher-order rocks.
// docs/lifter.md has the rules.
package lifter

import "strings"

// A Cell is what is in one place.
type Cell uint8

// The kinds of cell.
const (
	Empty Cell = iota
	Earth
	Lambda
	Razor
	OpenLift
	Trampoline
	Rock
	HigherRock
	Beard
	Wall
	ClosedLift
	Target
	Robot
	cellKinds
)

// glyphs are as the contest's validator draws.
const glyphs = " .\\!OT*@W#LtR"

// IsRock is true of both kinds.
func (c Cell) IsRock() bool { return c == Rock || c == HigherRock }

// Walkable reports whether the robot can step on it.
func (c Cell) Walkable() bool { return c <= Trampoline }

// A Command is one letter of a route, and an action.
type Command uint8

// The commands.
const (
	Left Command = iota
	Right
	Up
	Down
	Wait
	Shave
	Abort
	commandCount
)

const commandLetters = "LRUDWSA"

// An Outcome is how a game has ended.
type Outcome uint8

// The outcomes.
const (
	Playing Outcome = iota
	Aborted
	Won
	Dead
)

// String gives the outcome as records do. A route that just stops has aborted.
func (o Outcome) String() string { return [...]string{"abort", "abort", "win", "dead"}[o] }

// A Layout is what never changes in a mine.
type Layout struct {
	Width, Height int // of the map. Cells has a wall around that, and its first row is the bottom one.
	Stride        int // between rows of Cells
	Lift          int
	Total         int // lambdas and higher-order rocks at the start
	Jumps         []Jump
	Flooding      int
	Waterproof    int
	Growth        int
	higherRocks   int
}

// A Jump is the places of a trampoline and its target.
type Jump struct{ From, To int }

// Landing returns where a step onto the place ends, if it holds a trampoline.
func (l *Layout) Landing(at int) int {
	for _, jump := range l.Jumps {
		if jump.From == at {
			return jump.To
		}
	}
	return at
}

// Offset is what one of the four moves adds to a place.
func (l *Layout) Offset(move Command) int { return [...]int{-1, 1, l.Stride, -l.Stride}[move] }

// Status is the part of a mine's state that is not in its grid.
type Status struct {
	Robot     int
	Turn      int
	Collected int
	Water     int
	Wet       int
	Razors    int
	Outcome   Outcome

	Obstacles uint64 // a hash of where the rocks, beards and trampolines are
	Beards    int    // how many more there are than at the start
	Opened    int    // higher-order rocks that have become lambdas
	Rerouted  bool   // the last turn may have closed a way for good: by a rock, a beard, water or a jump
}

// A Mine is a game's state. Its fields are for reading.
type Mine struct {
	*Layout
	Status
	Cells []Cell

	// A turn looks only at these places, so it costs what moves and not the map's area.
	loose   []int32 // of rocks that may move
	sprouts []int32 // of beards that may have room to grow

	writes  []write // scratch space
	history *history
}

type write struct {
	at   int32
	cell Cell
}

// CopyFrom makes the mine equal to another, reusing its memory. The copy has nothing to undo.
func (m *Mine) CopyFrom(other *Mine) {
	m.Layout, m.Status, m.history = other.Layout, other.Status, nil
	m.Cells = append(m.Cells[:0], other.Cells...)
	m.loose, m.sprouts = append(m.loose[:0], other.loose...), append(m.sprouts[:0], other.sprouts...)
}

// Score is the game's or, while it goes on, what aborting would give.
func (m *Mine) Score() int { return [...]int{50, 50, 75, 25}[m.Outcome]*m.Collected - m.Turn }

// Still reports whether no rock is about to move.
func (m *Mine) Still() bool { return len(m.loose) == 0 }

// Rows draws the grid from the top, as the contest's validator does.
func (m *Mine) Rows() (rows []string) {
	for y := m.Height; y >= 1; y-- {
		row := make([]byte, m.Width)
		for x := range row {
			row[x] = glyphs[m.Cells[y*m.Stride+x+1]]
		}
		rows = append(rows, string(row))
	}
	return rows
}

// ParseRoute returns a route's commands, leaving out all other characters.
func ParseRoute(text string) (route []Command) {
	for i := range len(text) {
		if command := strings.IndexByte(commandLetters, text[i]); command >= 0 {
			route = append(route, Command(command))
		}
	}
	return route
}

// RouteText writes commands or actions as letters.
func RouteText[T Command | int](route []T) string {
	text := make([]byte, len(route))
	for i, command := range route {
		text[i] = commandLetters[command]
	}
	return string(text)
}
