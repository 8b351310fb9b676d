//go:build !purego

package flood

import "golang.org/x/sys/cpu"

// Sweeping every cell for each step of the wave beats following the wave cell by cell, but not on a large grid.
const maxSweptCells = 8192

func (m *Map) spread(kinds []byte, width int, terrain *Terrain) {
	if !cpu.X86.HasAVX2 || m.size > maxSweptCells {
		m.spreadPortable(kinds, width, terrain)
		return
	}
	// The two waves have a margin of a row on each side, for the reads above and below the grid.
	n, margin := len(m.first), (width+vectorBytes)/vectorBytes*vectorBytes
	m.scratch = zeros(m.scratch, 3*n+3*margin)
	gates, wave, next := m.scratch[:n], m.scratch[n+margin:], m.scratch[2*n+2*margin:]
	copy(gates, kinds)
	lookUpAVX2(&gates[0], n, terrain)
	clear(gates[m.size:])
	for _, i := range m.queue {
		wave[i] = m.first[i] & gates[i]
	}
	for steps, moving := 1, true; moving && steps < MaxLength; steps++ {
		if cpu.X86.HasAVX512BW {
			moving = advanceAVX512(&next[0], &wave[0], &gates[0], &m.first[0], &m.length[0], n, width)
		} else {
			moving = advanceAVX2(&next[0], &wave[0], &gates[0], &m.first[0], &m.length[0], n, width)
		}
		wave, next = next, wave
	}
}

// lookUpAVX2 replaces each of n kinds by its terrain.
//
//go:noescape
func lookUpAVX2(kinds *byte, n int, terrain *Terrain)

// advanceAVX2 moves the wave one step into next, and reports whether it reached any cell.
//
//go:noescape
func advanceAVX2(next, wave, gates, first, length *byte, n, width int) bool

// advanceAVX512 is advanceAVX2 on twice as many cells at a time.
//
//go:noescape
func advanceAVX512(next, wave, gates, first, length *byte, n, width int) bool
