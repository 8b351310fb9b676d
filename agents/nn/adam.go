package nn

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/internal/parallel"
)

// ErrNotFinite is the error of a step whose gradient holds an infinity or a NaN. Such a step changes nothing.
var ErrNotFinite = errors.New("the loss or its gradient is not finite")

const (
	beta1, beta2 = 0.9, 0.999
	epsilon      = 1e-7

	firstMoments, secondMoments = "adam.m.", "adam.v."
)

// Adam is plain Adam for graphs that the caller runs. Unlike Gorgonia's, its state can be saved. An [Optimiser] does
// more, and is faster.
type Adam struct {
	Steps int // taken so far

	network *Network
	m, v    []float32
}

// NewAdam returns an optimiser that changes the network's weights.
func NewAdam(network *Network) *Adam {
	return &Adam{network: network, m: aligned(len(network.weights)), v: aligned(len(network.weights))}
}

// Step descends the sum of the graphs' last gradients, shortened to maxNorm if it is longer, and returns its length
// before that. It uses a goroutine for each graph.
func (a *Adam) Step(graphs []*Graph, rate, maxNorm float64) (norm float64, err error) {
	share := func(flat []float32, worker int) []float32 {
		from, to := parallel.Share(len(flat)/kernel.Align, len(graphs), worker)
		return flat[from*kernel.Align : to*kernel.Align]
	}
	blas, sum := blas32.Implementation(), graphs[0].grad
	squares := make([]float32, len(graphs))
	_ = parallel.Do(len(graphs), func(worker int) error {
		part := share(sum, worker)
		for _, g := range graphs[1:] {
			blas.Saxpy(len(part), 1, share(g.grad, worker), 1, part, 1)
		}
		squares[worker] = blas.Sdot(len(part), part, 1, part, 1)
		return nil
	})
	for _, square := range squares {
		norm += float64(square)
	}
	if norm = math.Sqrt(norm); !finite(norm) {
		return norm, ErrNotFinite
	}

	a.Steps++
	step := adamStep(a.Steps, beta2, rate, min(1, maxNorm/norm))
	return norm, parallel.Do(len(graphs), func(w int) error {
		kernel.Adam(share(a.network.weights, w), share(a.m, w), share(a.v, w), share(sum, w), &step)
		return nil
	})
}

// adamStep returns the constants of step number t, counting from 1.
func adamStep(t int, beta2, rate, gradScale float64) kernel.AdamStep {
	return kernel.AdamStep{
		GradScale: float32(gradScale),
		Beta1:     beta1, Rest1: 1 - beta1, Beta2: float32(beta2), Rest2: float32(1 - beta2),
		Rate:    float32(rate * math.Sqrt(1-math.Pow(beta2, float64(t))) / (1 - math.Pow(beta1, float64(t)))),
		Epsilon: epsilon, Tiny: 1e-25,
	}
}

// Tensors returns a copy of the moments, and of the network's raw value head if it has a scale.
func (a *Adam) Tensors() []Tensor {
	return slices.Concat(a.network.export(firstMoments, a.m), a.network.export(secondMoments, a.v), a.network.rawValueTensors())
}

// Load restores what [Adam.Tensors] returned. It ignores other tensors.
func (a *Adam) Load(tensors []Tensor) error {
	if err := a.network.load(firstMoments, a.m, tensors); err != nil {
		return err
	}
	if err := a.network.load(secondMoments, a.v, tensors); err != nil {
		return err
	}
	return a.network.loadRawValue(tensors)
}
