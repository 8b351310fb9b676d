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
	if cpu.X86.HasAVX512VBMI && width <= vectorBytes {
		spreadAVX512(&wave[0], &gates[0], &m.first[0], &m.length[0], n, width, MaxLength-1)
		return
	}
	for range MaxLength - 1 {
		if !advanceAVX2(&next[0], &wave[0], &gates[0], &m.first[0], &m.length[0], n, width) {
			return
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

// spreadAVX512 moves the wave in place, until it stops or has made the steps.
//
//go:noescape
func spreadAVX512(wave, gates, first, length *byte, n, width, steps int)

// lanes numbers the bytes of a vector.
var lanes [vectorBytes]byte

func init() {
	for i := range lanes {
		lanes[i] = byte(i)
	}
}
