// Package soap is the SOAP optimiser of Vyas et al. (2024) for one matrix of weights: Adam, run in the eigenbasis of
// the covariances of the gradient's rows and columns. In that basis the gradient's elements are nearly uncorrelated,
// which is what Adam's separate scale for each assumes.
package soap

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

const (
	// MaxSide is the longest side of a matrix that is rotated. A side of n costs as much as about n more samples in each
	// batch, so a longer one keeps the plain basis.
	MaxSide = 256

	observeEvery = 2    // steps between gradients that enter the covariances
	memory       = 0.97 // what the covariances keep at each of those
	refreshEvery = 32   // steps between refreshes of the bases
	warmUp       = 8    // in the first steps, each does both
)

// Matrix is the optimiser's state for one matrix.
type Matrix struct {
	rows, cols  int       // padded for the kernels
	left, right *basis    // nil for a side that is too long
	m, v        []float32 // Adam's moments, in the bases
	a, b, c     []float32 // scratch
	zeros       []float32
}

// Rotates reports whether SOAP differs from Adam for a matrix of the size.
func Rotates(rows, cols int) bool { return min(rows, cols) <= MaxSide }

// New returns the state for a matrix, whose columns must be a multiple of [kernel.Align].
func New(rows, cols int) *Matrix {
	rows = (rows + kernel.Align - 1) / kernel.Align * kernel.Align
	s := &Matrix{rows: rows, cols: cols, left: newBasis(rows), right: newBasis(cols), zeros: make([]float32, cols)}
	for _, buffer := range []*[]float32{&s.m, &s.v, &s.a, &s.b, &s.c} {
		*buffer = make([]float32, rows*cols)
	}
	return s
}

// A Part is one array of the state. It shares its memory with the optimiser.
type Part struct {
	Name       string
	Rows, Cols int
	Data       []float32
}

// State returns all that later steps depend on.
func (s *Matrix) State() []Part {
	parts := []Part{{"m", s.rows, s.cols, s.m}, {"v", s.rows, s.cols, s.v}}
	for i, b := range []*basis{s.left, s.right} {
		if name := [...]string{"left", "right"}[i]; b != nil {
			parts = append(parts, Part{name + ".covariance", b.n, b.n, b.covariance}, Part{name + ".basis", b.n, b.n, b.vectors})
		}
	}
	return parts
}

// Step takes step number t, counting from 1.
func (s *Matrix) Step(weights, grad []float32, step kernel.AdamStep, t int) {
	g := s.c
	clear(g[copy(g, grad):])
	kernel.Scale(g, step.GradScale)
	if t <= warmUp || t%observeEvery == 0 {
		kernel.Transpose(s.a, s.rows, g, s.cols, s.rows, s.cols)
		s.left.observe(g, s.a, s.cols)
		s.right.observe(s.a, g, s.rows)
	}
	if t == 1 { // moments gathered in the plain basis would blur the scales for a long time
		for range 3 {
			s.refresh()
		}
	}

	left, right := s.left.asRows(), s.right.asRows()
	s.transform(s.b, g, left, false, s.right.asColumns())
	change, decay := s.c, step.Decay
	clear(change)
	step.GradScale, step.Decay = 1, 0
	kernel.Adam(change, s.m, s.v, s.b, &step)
	s.transform(s.b, change, left, true, right)
	kernel.AddScaled(weights, weights, -decay)
	kernel.AddScaled(weights, s.b, 1)

	if t <= warmUp || t%refreshEvery == 0 {
		s.refresh()
	}
}

// refresh moves the bases towards the eigenvectors, and carries the moments over to them.
func (s *Matrix) refresh() {
	left, right := s.left.refresh(), s.right.refresh()
	s.transform(s.m, s.m, left, true, right)
	// A variance cannot be rotated, but each vector stays close to the one that it came from.
	copy(s.a, s.v)
	for row := range s.rows {
		from := s.a[s.left.origin(row)*s.cols:]
		for col := range s.cols {
			s.v[row*s.cols+col] = from[s.right.origin(col)]
		}
	}
}

// transform sets out to left · x · right, with left transposed if asked. A nil factor is the identity.
func (s *Matrix) transform(out, x, left []float32, transposed bool, right []float32) {
	p := kernel.Product{M: s.rows, N: s.cols, Init: s.zeros, Floor: noFloor}
	if left == nil {
		copy(s.a, x)
	} else {
		p.K, p.A, p.ARow, p.ACol, p.B, p.C = s.rows, left, s.rows, 1, x, s.a
		if transposed {
			p.ARow, p.ACol = 1, s.rows
		}
		kernel.Multiply(&p)
	}
	if right == nil {
		copy(out, s.a)
	} else {
		p.K, p.A, p.ARow, p.ACol, p.B, p.C = s.cols, s.a, s.cols, 1, right, out
		kernel.Multiply(&p)
	}
}

var noFloor = float32(math.Inf(-1))
