//go:build (amd64 || arm64) && !purego

package flood

// Sweeping every cell for each step of the wave beats following the wave cell by cell, but not on a large grid.
const maxSweptCells = 8192

func (m *Map) spread(kinds []byte, width int, terrain *Terrain) {
	if !hasVectors || m.size > maxSweptCells {
		m.spreadPortable(kinds, width, terrain)
		return
	}
	// The two waves have a margin of a row on each side, for the reads above and below the grid.
	n, margin := len(m.first), (width+vectorBytes)/vectorBytes*vectorBytes
	m.scratch = zeros(m.scratch, 3*n+3*margin)
	gates, wave, next := m.scratch[:n], m.scratch[n+margin:], m.scratch[2*n+2*margin:]
	copy(gates, kinds)
	lookUp(&gates[0], n, terrain)
	clear(gates[m.size:])
	for _, i := range m.queue {
		wave[i] = m.first[i] & gates[i]
	}
	m.sweep(wave, next, gates, width)
}

func (m *Map) sweepBySteps(wave, next, gates []byte, width int) {
	for range MaxLength - 1 {
		if !advance(&next[0], &wave[0], &gates[0], &m.first[0], &m.length[0], len(gates), width) {
			return
		}
		wave, next = next, wave
	}
}

// lookUp replaces each of n kinds by its terrain.
//
//go:noescape
func lookUp(kinds *byte, n int, terrain *Terrain)

// advance moves the wave one step into next, and reports whether it reached any cell.
//
//go:noescape
func advance(next, wave, gates, first, length *byte, n, width int) bool
