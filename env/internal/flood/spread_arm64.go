//go:build !purego

package flood

const hasVectors = true // every arm64 processor has NEON

func (m *Map) sweep(wave, next, gates []byte, width int) { m.sweepBySteps(wave, next, gates, width) }
