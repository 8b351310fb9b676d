package kernel

import "math"

// vectorPart is how many of n elements the vector code takes, eight at a time. The portable code does the rest.
func vectorPart(n int) int {
	if level == Portable {
		return 0
	}
	return n &^ 7
}

func highest(rows []uint16) uint16 {
	if vectorPart(len(rows)) == 0 {
		return highestPortable(rows)
	}
	return highestVector(&rows[0], len(rows))
}

// Gate sets out to x where gate is positive and to 0 elsewhere: the gradient of a ReLU.
func Gate(out, x, gate []float32) {
	x, gate = x[:len(out)], gate[:len(out)]
	n := vectorPart(len(out))
	if n > 0 {
		gateVector(&out[0], &x[0], &gate[0], n)
	}
	gatePortable(out[n:], x[n:], gate[n:])
}

// AddScaled adds scale times x to sum.
func AddScaled(sum, x []float32, scale float32) {
	x = x[:len(sum)]
	n := vectorPart(len(sum))
	if n > 0 {
		addScaledVector(&sum[0], &x[0], n, scale)
	}
	for i := n; i < len(sum); i++ {
		sum[i] += scale * x[i]
	}
}

// Scale multiplies each element of x by scale.
func Scale(x []float32, scale float32) {
	n := vectorPart(len(x))
	if n > 0 {
		scaleVector(&x[0], n, scale)
	}
	for i := n; i < len(x); i++ {
		x[i] *= scale
	}
}

// Dot returns the sum of the products of the elements of x and y.
func Dot(x, y []float32) (sum float32) {
	y = y[:len(x)]
	n := vectorPart(len(x))
	if n > 0 {
		sum = dotVector(&x[0], &y[0], n)
	}
	for i := n; i < len(x); i++ {
		sum += x[i] * y[i]
	}
	return sum
}

// expLimit keeps exponentials, and gradients made of them, clear of denormal numbers, which are slow.
const expLimit = 30

// expConstants serve the vector code, which splits x into k*ln(2) + r and sums Taylor's series for r.
type expConstants struct {
	low, high, log2e, ln2 float32
	series                [6]float32
}

var forExp = expConstants{-expLimit, expLimit, math.Log2E, math.Ln2, [...]float32{1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1}}

// Exp sets out to the exponentials of x, after limiting x to ±30. The length of out must be a multiple of [Align], so
// that an element's result does not depend on its place.
func Exp(out, x []float32) {
	checkAligned(len(out))
	x = x[:len(out)]
	n := vectorPart(len(out))
	if n > 0 {
		expVector(&out[0], &x[0], n, &forExp)
	}
	for i := n; i < len(out); i++ {
		out[i] = float32(math.Exp(float64(min(max(x[i], -expLimit), expLimit))))
	}
}

// Transpose sets out to the transpose of x, which has the given rows and columns. Strides are in elements.
func Transpose(out []float32, outStride int, x []float32, stride, rows, cols int) {
	if rows == 0 || cols == 0 {
		return
	}
	_, _ = out[(cols-1)*outStride+rows-1], x[(rows-1)*stride+cols-1]
	doneRows, doneCols := vectorPart(rows), vectorPart(cols)
	for row := 0; row < doneRows && doneCols > 0; row += 8 {
		transposeVector(&out[row], 4*outStride, &x[row*stride], 4*stride, doneCols)
	}
	for row := range rows {
		if row == doneRows {
			doneCols = 0
		}
		for col := doneCols; col < cols; col++ {
			out[col*outStride+row] = x[row*stride+col]
		}
	}
}

// AdamStep holds the constants of one step of Adam.
type AdamStep struct {
	GradScale    float32
	Beta1, Rest1 float32 // Rest is 1 - Beta
	Beta2, Rest2 float32
	Rate         float32
	Epsilon      float32
	// Tiny is added to both moments. Without it those of a feature that has gone unseen decay into denormal numbers,
	// which are a hundred times as slow.
	Tiny  float32
	Decay float32 // the share of each weight that the step takes away
}

// Adam updates the weights and the moments m and v from grad.
func Adam(weights, m, v, grad []float32, step *AdamStep) {
	m, v, grad = m[:len(weights)], v[:len(weights)], grad[:len(weights)]
	n := vectorPart(len(weights))
	if n > 0 {
		adamVector(&weights[0], &m[0], &v[0], &grad[0], n, step)
	}
	if n < len(weights) {
		adamPortable(weights[n:], m[n:], v[n:], grad[n:], step)
	}
}
