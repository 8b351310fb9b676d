//go:build !purego

package flood

import "golang.org/x/sys/cpu"

var hasVectors = cpu.X86.HasAVX2

func (m *Map) sweep(wave, next, gates []byte, width int) {
	if cpu.X86.HasAVX512VBMI && width <= vectorBytes {
		spreadAVX512(&wave[0], &gates[0], &m.first[0], &m.length[0], len(gates), width, MaxLength-1)
	} else {
		m.sweepBySteps(wave, next, gates, width)
	}
}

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
