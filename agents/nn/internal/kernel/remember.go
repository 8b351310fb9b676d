package kernel

// leastOdds keeps a gate, and so the gradients, clear of denormal numbers, which are slow.
const leastOdds = 1e-9

// Remember is one step of a MinGRU. sums has a gate and then a candidate for each number of the memory, whose width is
// a multiple of [Align]. It replaces each gate by its sigmoid, and sets after to before + gate*(candidate - before).
func Remember(after, before, sums []float32) {
	Exp(sums[:len(after)], sums[:len(after)])
	remember(after, before[:len(after)], sums[:2*len(after)])
}

// RememberBack sets dSums, given what Remember left in sums. The gradient of after is dAfter plus carried, and carried
// becomes the gradient of before.
func RememberBack(dSums, carried, dAfter, before, sums []float32) {
	n := len(carried)
	rememberBack(dSums[:2*n], carried, dAfter[:n], before[:n], sums[:2*n])
}

func rememberPortable(after, before, sums []float32) {
	for i, candidate := range sums[len(after):] {
		odds := max(sums[i], leastOdds)
		gate := odds / (1 + odds)
		sums[i], after[i] = gate, before[i]+gate*(candidate-before[i])
	}
}

func rememberBackPortable(dSums, carried, dAfter, before, sums []float32) {
	n := len(carried)
	for i, gate := range sums[:n] {
		d := dAfter[i] + carried[i]
		dSums[n+i], carried[i] = d*gate, d*(1-gate)
		dSums[i] = carried[i] * gate * (sums[n+i] - before[i])
	}
}
