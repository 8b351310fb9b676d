package kernel

import "math"

var lowest = float32(math.Inf(-1))

// Normalise sets out to (x - means) * scales, clipped to the limit either side of 0. The means and the scales repeat
// for as long as x is. Their length is a multiple of [Align].
func Normalise(out, x, means, scales []float32, limit float32) {
	normalise(out[:len(x)], x, means, scales[:len(means)], limit)
}

// normalisePortable starts at x[from].
func normalisePortable(out, x, means, scales []float32, limit float32, from int) {
	for i, j := from, from%len(means); i < len(x); i++ {
		out[i] = min(max((x[i]-means[j])*scales[j], -limit), limit)
		if j++; j == len(means) {
			j = 0
		}
	}
}
