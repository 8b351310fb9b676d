package jsdash

// A Cell is what is at one place in a cave, including what the screen hides.
type Cell uint8

// The kinds of cell. Their order lets the engine test for a group with one comparison.
const (
	Empty Cell = iota
	Dirt
	Steel
	Player
	Brick
	Boulder
	Diamond
	FallingBoulder
	FallingDiamond
	Butterfly                 // facing up; the next three face right, down and left
	Explosion = Butterfly + 4 // just made; the next three are one to three frames old
	cellKinds = Explosion + 4

	fall  = FallingBoulder - Boulder // what a boulder or diamond adds when it starts to fall
	fresh = Cell(0x80)               // within a frame, marks a thing ahead of the scan that has had its update
)

// IsLoose reports whether the cell is a boulder or a diamond, falling or not.
func (c Cell) IsLoose() bool { return c-Boulder <= FallingDiamond-Boulder }

// IsFalling reports whether the cell is a falling boulder or diamond.
func (c Cell) IsFalling() bool { return c-FallingBoulder <= 1 }

// IsDiamond reports whether the cell is a diamond, falling or not.
func (c Cell) IsDiamond() bool { return c == Diamond || c == FallingDiamond }

// IsButterfly reports whether the cell is a butterfly, whichever way it faces.
func (c Cell) IsButterfly() bool { return c-Butterfly < 4 }

// IsExplosion reports whether the cell is an explosion of any age.
func (c Cell) IsExplosion() bool { return c-Explosion < 4 }

// IsOpen reports whether the player can walk into the cell without pushing.
func (c Cell) IsOpen() bool { return c <= Dirt || c.IsDiamond() }

// isRound reports whether things roll off the cell.
func (c Cell) isRound() bool { return c-Brick <= Diamond-Brick }

const (
	glyphs          = " :#A+O*O*////****" // by Cell
	butterflyGlyphs = `/|\-`              // by frame
)

// A Move is what the player does in a frame. Moves are also the game's actions.
type Move uint8

// The directions go clockwise, as a butterfly's do.
const (
	Up Move = iota
	Right
	Down
	Left
	Stay

	// Moves is how many moves there are.
	Moves = 5
)

// Command returns the character that stands for the move in a log.
func (m Move) Command() byte { return "urdl "[m] }

// MoveOf returns the move that a bot's answer or a log's character stands for. Anything unknown means Stay.
func MoveOf(command byte) Move {
	for m := range Stay {
		if m.Command() == command {
			return m
		}
	}
	return Stay
}
