package soap

import (
	"cmp"
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

// A basis follows the eigenvectors of one side's covariance. Its methods accept nil, which is the plain basis.
type basis struct {
	n          int
	covariance []float32
	vectors    []float32 // one in each row
	order      []int     // which vector each was before the last refresh
	a, b, c    []float32 // scratch
	zeros      []float32
}

func newBasis(n int) *basis {
	if n > MaxSide {
		return nil
	}
	b := &basis{n: n, order: make([]int, n), zeros: make([]float32, n)}
	for _, buffer := range []*[]float32{&b.covariance, &b.vectors, &b.a, &b.b, &b.c} {
		*buffer = make([]float32, n*n)
	}
	for i := range n {
		b.vectors[i*n+i] = 1
	}
	return b
}

func (b *basis) row(matrix []float32, i int) []float32 { return matrix[i*b.n:][:b.n] }

func (b *basis) origin(i int) int {
	if b == nil {
		return i
	}
	return b.order[i]
}

func (b *basis) asRows() []float32 {
	if b == nil {
		return nil
	}
	return b.vectors
}

// asColumns returns scratch space.
func (b *basis) asColumns() []float32 {
	if b == nil {
		return nil
	}
	kernel.Transpose(b.a, b.n, b.vectors, b.n, b.n, b.n)
	return b.a
}

// observe adds x times its transpose to the covariance. x has n rows of k numbers.
func (b *basis) observe(x, transposed []float32, k int) {
	if b == nil {
		return
	}
	kernel.Scale(b.covariance, memory)
	kernel.Multiply(&kernel.Product{
		M: b.n, K: k, N: b.n, A: x, ARow: k, ACol: 1, B: transposed,
		Init: b.covariance, InitRow: b.n, Floor: noFloor, C: b.covariance,
	})
}

// refresh does one round of orthogonal iteration, which is enough since the covariance changes slowly. It returns the
// products of the old vectors, by row, with the new ones, by column, in scratch space.
func (b *basis) refresh() []float32 {
	if b == nil {
		return nil
	}
	old, grown := b.c, b.b
	copy(old, b.vectors)
	b.multiply(grown, old, b.conditioned())

	order, eigenvalues := b.order, make([]float32, b.n)
	for i := range order {
		order[i], eigenvalues[i] = i, kernel.Dot(b.row(old, i), b.row(grown, i))
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(eigenvalues[j], eigenvalues[i]) })
	for i, from := range order {
		copy(b.row(b.vectors, i), b.row(grown, from))
		b.orthonormalise(i)
	}

	turn := b.b
	b.multiply(turn, old, b.asColumns())
	flush(turn, negligible)
	return turn
}

// negligible is the relative size below which a number becomes 0, before it can decay into a slow denormal one.
const negligible = 1e-9

// conditioned returns the covariance with a trace of 1 and a little added to its diagonal, in scratch space. That keeps
// its eigenvectors, and keeps the directions in which there is no gradient above the rounding errors.
func (b *basis) conditioned() []float32 {
	var trace float32 = 1e-20
	for i := range b.n {
		trace += b.covariance[i*b.n+i]
	}
	flush(b.covariance, negligible*trace)
	copy(b.a, b.covariance)
	kernel.Scale(b.a, 1/trace)
	for i := range b.n {
		b.a[i*b.n+i] += 1e-5
	}
	return b.a
}

// orthonormalise makes vector i a unit vector at right angles to those before it, by Gram-Schmidt.
func (b *basis) orthonormalise(i int) {
	vector := b.row(b.vectors, i)
	normalise(vector)
	for range 3 {
		for j := range i {
			earlier := b.row(b.vectors, j)
			kernel.AddScaled(vector, earlier, -kernel.Dot(vector, earlier))
		}
		if normalise(vector) > 0.5 { // if less is left, rounding errors are too large a part of it
			break
		}
	}
	flush(vector, negligible)
}

func (b *basis) multiply(out, x, y []float32) {
	kernel.Multiply(&kernel.Product{M: b.n, K: b.n, N: b.n, A: x, ARow: b.n, ACol: 1, B: y, Init: b.zeros, Floor: noFloor, C: out})
}

// normalise returns the length that x had.
func normalise(x []float32) float32 {
	length := float32(math.Sqrt(float64(kernel.Dot(x, x))))
	kernel.Scale(x, 1/max(length, 1e-15))
	return length
}

func flush(x []float32, limit float32) {
	for i := range x {
		if math.Abs(float64(x[i])) < float64(limit) {
			x[i] = 0
		}
	}
}
