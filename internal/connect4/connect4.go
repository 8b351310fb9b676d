// Package connect4 is the board of Connect Four, which the game and its baselines share.
package connect4

import "math/bits"

// The size of the board.
const (
	Columns = 7
	Rows    = 6
)

// Cells are a set of the board's cells. Each column has seven bits, from the bottom up. The seventh is never set, which
// keeps a line from running on into the next column.
type Cells uint64

const (
	stride = Rows + 1

	// Bottom is the lowest row.
	Bottom Cells = (1<<(Columns*stride) - 1) / (1<<stride - 1)
	board        = Bottom * (1<<Rows - 1)
)

// Column returns the cells of a column, counted from 0 on the left.
func Column(column int) Cells { return (1<<Rows - 1) << (stride * uint(column)) }

// Cell returns one cell. Row 0 is the bottom.
func Cell(column, row int) Cells { return 1 << uint(stride*column+row) }

// Count returns how many cells there are.
func (c Cells) Count() int { return bits.OnesCount64(uint64(c)) }

// First returns column*Rows + row for the first of the cells, of which there is at least one.
func (c Cells) First() int {
	bit := uint(bits.TrailingZeros64(uint64(c)))
	return int(bit - bit/stride)
}

// HasFour reports whether four of the cells are in a line.
func (c Cells) HasFour() bool {
	line := func(step uint) Cells { pairs := c & (c >> step); return pairs & (pairs >> (2 * step)) }
	return line(1)|line(stride-1)|line(stride)|line(stride+1) != 0
}

// A Position is a board as the player to move sees it. The zero value is the empty one.
type Position struct{ Mine, Theirs Cells }

// Playable returns the lowest empty cell of each column that has one.
func (p Position) Playable() Cells { return ((p.Mine | p.Theirs) + Bottom) & board }

// After returns the position once a stone has been put in a playable cell, as the other player sees it.
func (p Position) After(cell Cells) Position { return Position{p.Theirs, p.Mine | cell} }

// Swapped returns the board as the other player sees it.
func (p Position) Swapped() Position { return Position{p.Theirs, p.Mine} }

// Threats returns the empty cells, playable or not, that would give the player to move four in a line.
func (p Position) Threats() Cells {
	c := p.Mine
	across := func(step uint) Cells {
		before, after := c<<step, c>>step
		return before&(c<<(2*step))&(c<<(3*step)|after) | after&(c>>(2*step))&(c>>(3*step)|before)
	}
	return (c<<1&(c<<2)&(c<<3) | across(stride-1) | across(stride) | across(stride+1)) & board &^ (c | p.Theirs)
}

// Prospects counts the stones of the player to move, once for each line of four through them that is not blocked.
func (p Position) Prospects() (count int) {
	free := board &^ p.Theirs
	for _, step := range [...]uint{1, stride - 1, stride, stride + 1} {
		starts := free & (free >> step) & (free >> (2 * step)) & (free >> (3 * step))
		for along := range uint(4) {
			count += (starts & (p.Mine >> (along * step))).Count()
		}
	}
	return count
}
