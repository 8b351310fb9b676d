package soap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
)

func numbers(random *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return x
}

func adamStep(rate float64, t int) kernel.AdamStep {
	rate *= math.Sqrt(1-math.Pow(0.99, float64(t))) / (1 - math.Pow(0.9, float64(t)))
	return kernel.AdamStep{
		GradScale: 1, Beta1: 0.9, Rest1: 0.1, Beta2: 0.99, Rest2: 0.01, Rate: float32(rate), Epsilon: 1e-7, Tiny: 1e-25,
	}
}

const rows, cols = 20, 32 // of the valley

// valley is a quadratic loss that is 300 times as steep where all of a column's weights move together, and as steep
// again where a row's do. Inputs and outputs that are correlated make such a loss.
func valley(weights []float32) (loss float64, grad []float32) {
	grad = slices.Clone(weights)
	steepen := func(lines, length int, lineOf func(i int) int) {
		means := make([]float32, lines)
		for i, g := range grad {
			means[lineOf(i)] += g / float32(length)
		}
		for i := range grad {
			grad[i] += 300 * means[lineOf(i)]
		}
	}
	steepen(rows, cols, func(i int) int { return i / cols })
	steepen(cols, rows, func(i int) int { return i % cols })
	return float64(kernel.Dot(weights, grad) / 2), grad
}

func TestSOAPCrossesANarrowValleyFasterThanAdam(t *testing.T) {
	const steps = 100
	random := rand.New(rand.NewPCG(1, 1))
	ours := numbers(random, rows*cols)
	plain, m, v := slices.Clone(ours), make([]float32, len(ours)), make([]float32, len(ours))
	s := New(rows, cols)
	for i := 1; i <= steps; i++ {
		step := adamStep(0.1*float64(steps-i)/steps, i)
		_, grad := valley(ours)
		s.Step(ours, grad, step, i)
		_, grad = valley(plain)
		kernel.Adam(plain, m, v, grad, &step)
	}
	loss, _ := valley(ours)
	adams, _ := valley(plain)
	if !(loss < adams/10) {
		t.Errorf("SOAP reaches %g and Adam %g", loss, adams)
	}
}

func TestTheBasisFindsTheEigenvectorsOfACovarianceOfLowRank(t *testing.T) {
	const n, rank = 48, 3
	random := rand.New(rand.NewPCG(2, 2))
	b, x := newBasis(n), numbers(random, n*rank)
	for i := range x {
		x[i] *= []float32{1e-3, 3e-4, 1e-4}[i%rank]
	}
	transposed := make([]float32, len(x))
	kernel.Transpose(transposed, n, x, rank, n, rank)
	b.observe(x, transposed, rank)
	for range 10 {
		b.refresh()
	}
	b.multiply(b.b, b.vectors, b.covariance)
	largest := kernel.Dot(b.row(b.b, 0), b.row(b.vectors, 0))
	for i := range n {
		for j := range i {
			cosine := kernel.Dot(b.row(b.vectors, i), b.row(b.vectors, j))
			covariance := kernel.Dot(b.row(b.b, i), b.row(b.vectors, j)) / largest
			if !(math.Abs(float64(cosine)) < 1e-5 && math.Abs(float64(covariance)) < 1e-5) {
				t.Fatalf("vectors %d and %d have the cosine %g and the covariance %g", i, j, cosine, covariance)
			}
		}
		if length := kernel.Dot(b.row(b.vectors, i), b.row(b.vectors, i)); !(math.Abs(float64(length)-1) < 1e-5) {
			t.Fatalf("vector %d has the length %g", i, length)
		}
	}
}

func TestStepsStayBoundedAndUnusedColumnsOnlyDecay(t *testing.T) {
	for _, size := range [][2]int{{1, 16}, {4, 64}, {MaxSide + 1, 16}, {7, MaxSide + 16}} {
		rows, cols := size[0], size[1]
		random := rand.New(rand.NewPCG(3, 3))
		s, weights := New(rows, cols), slices.Repeat([]float32{1}, rows*cols)
		for i := 1; i <= 100; i++ {
			grad, before := numbers(random, len(weights)), slices.Clone(weights)
			kernel.Scale(grad, []float32{0, 1e-12, 1e4, 0, 1}[(i-1)/20])
			for row := range rows {
				grad[row*cols+5] = 0
			}
			step := adamStep(0.01, i)
			step.Decay = 0.001
			s.Step(weights, grad, step, i)
			kernel.AddScaled(before, weights, -1)
			if moved := math.Sqrt(float64(kernel.Dot(before, before)) / float64(len(before))); !(moved < 0.03) {
				t.Fatalf("%v: step %d moves the weights by %g", size, i, moved)
			}
		}
		if want := math.Pow(0.999, 100); math.Abs(float64(weights[5])-want) > 1e-5 {
			t.Errorf("%v: a weight with no gradient is %g, want %g", size, weights[5], want)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for _, size := range [][2]int{{64, 64}, {128, 64}, {256, 128}, {512, 512}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			random := rand.New(rand.NewPCG(4, 4))
			s, weights := New(size[0], size[1]), make([]float32, size[0]*size[1])
			grads := numbers(random, len(weights)+1000)
			for t := warmUp + 1; b.Loop(); t++ {
				s.Step(weights, grads[random.IntN(1000):][:len(weights)], adamStep(0.001, t), t)
			}
		})
	}
}
