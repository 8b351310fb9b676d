package nn

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

func fixture(t *testing.T, samples int) (*Network, *Graph, [][]env.Feature) {
	t.Helper()
	network, err := New(Shape{Features: 20, Hidden: []int{80, 32, 16}, Actions: 3}, 1)
	if err != nil {
		t.Fatal(err)
	}
	random := hashrand.New(2)
	for _, l := range network.layers { // large weights everywhere, so that every gradient stands out from rounding
		for i := range l.all(network.weights) {
			if i%l.stride < l.out {
				l.all(network.weights)[i] = float32(0.25 * random.NormFloat64())
			}
		}
	}
	graph, err := NewGraph(network)
	if err != nil {
		t.Fatal(err)
	}
	batch := make([][]env.Feature, samples)
	for i := range batch {
		for range random.IntN(8) {
			batch[i] = append(batch[i], env.Feature(random.IntN(20)))
		}
	}
	return network, graph, batch
}

// testLoss is the cross-entropy of action sample%2, with the third action masked, plus the value's squared error.
func testLoss(sample int, logits []float32, value float32, dLogits []float32) (float32, float32) {
	logSum := Softmax(dLogits, logits, []bool{true, true, false})
	dLogits[sample%2]--
	return logSum - logits[sample%2] + (value-1)*(value-1)/2, value - 1
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	network, graph, batch := fixture(t, chunk+7)
	evaluator := NewEvaluator(network)
	cost := func() (sum float64) {
		out := evaluator.Forward(batch)
		for i := range batch {
			loss, _ := testLoss(i, out.Logits(i), out.Value(i), make([]float32, 3))
			sum += float64(loss)
		}
		return sum
	}
	for range 2 { // the second run must not add to the first
		if total, err := graph.Backward(batch, testLoss); err != nil || math.Abs(total/cost()-1) > 1e-5 {
			t.Fatalf("the graph's cost is %v (%v), the evaluator's %v", total, err, cost())
		}
	}
	const h = 1.0 / 2048
	for _, p := range network.parts() {
		var errorSquares, squares float64
		weights, grads := p.rows(network.weights), p.rows(graph.grad)
		for probe := range 40 {
			row, col := probe*7%len(weights), probe*11%len(weights[0])
			old := weights[row][col]
			weights[row][col] = old + h
			above := cost()
			weights[row][col] = old - h
			numeric := (above - cost()) / (2 * h)
			weights[row][col] = old
			errorSquares += math.Pow(numeric-float64(grads[row][col]), 2)
			squares += numeric * numeric
		}
		if off := math.Sqrt(errorSquares / squares); !(off < 0.02) {
			t.Errorf("%s: the gradient is off by %.3f of its length", p.name, off)
		}
	}
}

func TestAdamLowersTheLossAndResumesExactly(t *testing.T) {
	network, graph, batch := fixture(t, 16)
	descend := func(graph *Graph, adam *Adam, steps int) (loss float64) {
		for range steps {
			loss, _ = graph.Backward(batch, testLoss)
			if _, err := adam.Step([]*Graph{graph}, 0.01, 1); err != nil {
				t.Fatal(err)
			}
		}
		return loss
	}
	adam := NewAdam(network)
	before := descend(graph, adam, 1)

	twin, err := FromTensors(network.Shape(), network.Tensors())
	if err != nil {
		t.Fatal(err)
	}
	twinGraph, _ := NewGraph(twin)
	twinAdam := NewAdam(twin)
	twinAdam.Steps = adam.Steps
	if err := twinAdam.Load(adam.Tensors()); err != nil {
		t.Fatal(err)
	}
	if after := descend(graph, adam, 60); after > before/4 {
		t.Errorf("the loss went from %v to %v", before, after)
	}
	descend(twinGraph, twinAdam, 60)
	if !reflect.DeepEqual(network.Tensors(), twin.Tensors()) {
		t.Error("the restored optimiser took other steps")
	}
}

func TestAStepThatIsNotFiniteChangesNothing(t *testing.T) {
	network, graph, batch := fixture(t, 4)
	before := slices.Clone(network.weights)
	_, _ = graph.Backward(batch, func(int, []float32, float32, []float32) (float32, float32) { return 0, float32(math.NaN()) })
	if _, err := NewAdam(network).Step([]*Graph{graph}, 0.1, 1); !errors.Is(err, ErrNotFinite) {
		t.Errorf("got %v", err)
	}
	if !slices.Equal(before, network.weights) {
		t.Error("the weights changed")
	}
}

func TestASampleDoesNotDependOnItsBatch(t *testing.T) {
	network, _, batch := fixture(t, 7)
	all, single := NewEvaluator(network).Forward(batch), NewEvaluator(network)
	for i := range batch {
		if one := single.Forward(batch[i : i+1]); !slices.Equal(one.Logits(0), all.Logits(i)) || one.Value(0) != all.Value(i) {
			t.Errorf("sample %d differs", i)
		}
	}
}

func TestSoftmaxMasksAndDoesNotOverflow(t *testing.T) {
	probs := make([]float32, 3)
	Softmax(probs, []float32{1000, 5000, 1000}, []bool{true, false, true})
	if !slices.Equal(probs, []float32{0.5, 0, 0.5}) {
		t.Errorf("got %v", probs)
	}
	for uniform, want := range map[float64]int{0: 0, 0.49: 0, 0.5: 2, 1: 2} {
		if got := Sample(probs, uniform); got != want {
			t.Errorf("%v picks %d, want %d", uniform, got, want)
		}
	}
}
