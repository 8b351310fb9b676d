// Package flood finds the shortest walks from one cell of a grid to all others.
package flood

import "bytes"

// MaxLength is where a fill stops, which bounds its cost on a large grid.
const MaxLength = 63

// Terrain says for each kind of cell how it can be crossed. Kinds above 15 count as 15.
type Terrain [16]byte

// The ways in which a cell can be crossed. Each is the mask that a walk's first moves keep on going through.
const (
	Wall   = 0
	Costly = 0x0f // it can be crossed, but the walk is then no longer clean
	Free   = 0xff
)

// A Walk describes the shortest ways to a cell. The zero Walk means that there is none.
type Walk struct {
	Length int
	first  uint8
}

// Exists reports whether the cell can be reached.
func (w Walk) Exists() bool { return w.first != 0 }

// Moves has a bit for each move that begins a shortest way: up, right, down and left, from the lowest.
func (w Walk) Moves() int { return int(w.first & 15) }

// CleanMoves is like Moves, for the shortest ways that cross no costly cell.
func (w Walk) CleanMoves() int { return int(w.first >> 4) }

// A Map holds the result of a fill, and its memory for the next.
type Map struct {
	size          int
	first, length []byte
	queue         []int32
	scratch       []byte //nolint:unused // only the vector version needs it
}

const vectorBytes = 64

// Fill finds the walks from start, which must be a wall itself, as must the whole border of the grid.
func (m *Map) Fill(kinds []byte, width, start int, terrain *Terrain) {
	m.seed(kinds, width, start, terrain)
	m.spread(kinds, width, terrain)
}

// seed clears the map and enters the start's neighbours.
func (m *Map) seed(kinds []byte, width, start int, terrain *Terrain) {
	m.size = len(kinds)
	padded := (m.size + vectorBytes - 1) / vectorBytes * vectorBytes
	m.first, m.length = zeros(m.first, padded), zeros(m.length, padded)
	m.queue = m.queue[:0]
	for move, i := range [...]int{start - width, start + 1, start + width, start - 1} {
		if terrain.of(kinds[i]) != Wall {
			m.first[i] = 0x11 << move
			m.queue = append(m.queue, int32(i))
		}
	}
}

// To returns the walk to a cell.
func (m *Map) To(i int) Walk {
	if m.first[i] == 0 {
		return Walk{}
	}
	return Walk{int(m.length[i]) + 1, m.first[i]}
}

// Reached counts the cells that can be reached.
func (m *Map) Reached() int { return m.size - bytes.Count(m.first[:m.size], []byte{0}) }

func (t *Terrain) of(kind byte) byte { return t[min(kind, 15)] }

// spreadPortable is a breadth-first search from the start's neighbours. Lengths count from those.
func (m *Map) spreadPortable(kinds []byte, width int, terrain *Terrain) {
	for head := 0; head < len(m.queue); head++ {
		i := int(m.queue[head])
		length, first := m.length[i]+1, m.first[i]&terrain.of(kinds[i])
		if length == MaxLength {
			return
		}
		for _, j := range [...]int{i - width, i + 1, i + width, i - 1} {
			if m.first[j] == 0 && terrain.of(kinds[j]) != Wall {
				m.length[j] = length
				m.queue = append(m.queue, int32(j))
			}
			if m.length[j] == length {
				m.first[j] |= first
			}
		}
	}
}

func zeros(s []byte, n int) []byte {
	if cap(s) < n {
		return make([]byte, n)
	}
	clear(s[:n])
	return s[:n]
}
