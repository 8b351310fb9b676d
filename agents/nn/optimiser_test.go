package nn

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env"
)

func newTestOptimiser(t testing.TB, network *Network, config OptimiserConfig) *Optimiser {
	t.Helper()
	o, err := NewOptimiser(network, config)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func stepWith(t testing.TB, o *Optimiser, batch Batch, loss Loss, rate float64) float64 {
	t.Helper()
	norm, err := o.Step(batch, func(int) Loss { return loss }, rate, 50)
	if err != nil {
		t.Fatal(err)
	}
	return norm
}

func distance(a, b []float32) (squares float64) {
	for i := range a {
		squares += math.Pow(float64(a[i]-b[i]), 2)
	}
	return math.Sqrt(squares)
}

func TestWorkersTogetherTakeAdamsSteps(t *testing.T) {
	forEachShape(t, func(t *testing.T, shape Shape) {
		network, graph := loudNetwork(t, shape)
		start, twin := network.Clone(), network.Clone()
		adam, o := NewAdam(network), newTestOptimiser(t, twin, OptimiserConfig{Workers: 3, DenseUpdate: true})
		// One sequence covers the second worker's whole part, and the small batch leaves rows and workers unused.
		for _, batch := range []Batch{randomBatch(shape, 100, 190, 70, 40), randomBatch(shape, 2), randomBatch(shape, 9, 280)} {
			_, _ = graph.Differentiate(batch, testLoss)
			want, _ := adam.Step([]*Graph{graph}, 0.001, 50)
			if norm := stepWith(t, o, batch, testLoss, 0.001); math.Abs(norm/want-1) > 1e-4 {
				t.Fatalf("the gradient's length is %v, want %v", norm, want)
			}
		}
		if off := distance(twin.weights, network.weights) / distance(start.weights, network.weights); !(off < 0.01) {
			t.Errorf("the weights are off by %g of their change", off)
		}
		if err := NewAdam(network).Load(o.Tensors()); err != nil {
			t.Error(err)
		}
		if err := o.Load(adam.Tensors()); err != nil {
			t.Error(err)
		}
	})
}

func TestAnOptimiserResumesExactlyOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	shape := shapes["everything"]
	shape.Actions, shape.Features = 3, 900
	small, large := randomBatch(shape, 5, 3), randomBatch(shape, slices.Repeat([]int{8}, 50)...)
	for _, method := range []string{"adam", "soap"} {
		config := OptimiserConfig{Method: method, WeightDecay: 0.1, Beta2: 0.99, Workers: 3}
		descend := func(o *Optimiser, cores, steps int) {
			runtime.GOMAXPROCS(cores)
			for i := range steps {
				stepWith(t, o, []Batch{large, small, small, small, small}[i%5], testLoss, 0.003)
			}
		}
		network, _ := loudNetwork(t, shape)
		network.SetValueScale(3, 7)
		o := newTestOptimiser(t, network, config)
		descend(o, 1, 13)

		twin, err := FromTensors(shape, network.Tensors())
		if err != nil {
			t.Fatal(err)
		}
		resumed, state := newTestOptimiser(t, twin, config), o.Tensors()
		resumed.Steps = o.Steps
		descend(o, 1, 25)
		if err := resumed.Load(state); err != nil {
			t.Fatal(err)
		}
		descend(resumed, 3, 25)
		if !reflect.DeepEqual(network.Tensors(), twin.Tensors()) {
			t.Errorf("%s took other steps after it was restored", method)
		}
		if i := slices.IndexFunc(state, func(t Tensor) bool { return !strings.HasPrefix(t.Name, "adam.") }); i >= 0 {
			t.Errorf("a checkpoint would lose %s", state[i].Name)
		}
	}
}

func TestSOAPLowersTheLossFasterThanAdam(t *testing.T) {
	shape := Shape{Values: 6, Hidden: []int{32, 32}, Actions: 3}
	batch, losses := randomBatch(shape, 100), map[string]float64{}
	for _, method := range []string{"adam", "soap"} {
		network, _ := New(shape, 1)
		o := newTestOptimiser(t, network, OptimiserConfig{Method: method, Beta2: 0.99})
		for i := range 100 { // at a steady rate, the last loss would be mostly noise
			stepWith(t, o, batch, testLoss, 0.03*float64(100-i)/100)
		}
		losses[method] = stepwiseCost(NewEvaluator(network), batch)
	}
	if !(losses["soap"] < 0.7*losses["adam"]) {
		t.Errorf("the losses are %v", losses)
	}
}

func TestARowMakesUpForTheStepsThatItMissed(t *testing.T) {
	shape := Shape{Features: 4, Hidden: []int{16}, Actions: 1}
	using := func(features ...env.Feature) Batch {
		return Batch{Observations: []*env.Observation{{Features: features}}}
	}
	var start *Network
	var rows [2][]float32
	for i, dense := range []bool{false, true} {
		network, _ := loudNetwork(t, shape)
		start = network.Clone()
		o := newTestOptimiser(t, network, OptimiserConfig{WeightDecay: 3, Beta2: 0.95, DenseUpdate: dense})
		o.Steps = 1000 // past the correction of the moments' bias, which would change the rate from step to step
		slope := func(s float32) Loss {
			return func(int, []float32, float32, []float32) (float32, float32) { return 0, s }
		}
		stepWith(t, o, using(0, 1), slope(1), 0.001)
		before := slices.Clone(network.blocks[0].row(network.weights, 1))
		for range 12 {
			stepWith(t, o, using(0), slope(0), 0.001)
		}
		if waited := slices.Equal(before, network.blocks[0].row(network.weights, 1)); waited == dense {
			t.Errorf("with DenseUpdate %v, that an unused row waited is %v", dense, waited)
		}
		stepWith(t, o, using(0, 1, 2), slope(0), 0.001)
		stepWith(t, o, using(0, 1, 2), slope(0), 0.001)
		rows[i] = network.weights[:3*16]
	}
	if off := distance(rows[0], rows[1]) / distance(rows[1], start.weights); !(off < 0.02) {
		t.Errorf("the rows differ from those of the dense update by %g of their change", off)
	}
}

func TestWeightsDecayAndBiasesDoNot(t *testing.T) {
	shape := Shape{Features: 2, Hidden: []int{16, 16}, Actions: 2}
	for _, method := range []string{"adam", "soap"} {
		network, _ := loudNetwork(t, shape)
		want := network.Tensors()
		o := newTestOptimiser(t, network, OptimiserConfig{Method: method, WeightDecay: 0.5})
		flat := func(int, []float32, float32, []float32) (float32, float32) { return 0, 0 }
		stepWith(t, o, Batch{Observations: []*env.Observation{{Features: []env.Feature{0, 1}}}}, flat, 0.2)
		for i, got := range network.Tensors() {
			for j := 0; strings.HasSuffix(got.Name, ".weight") && j < len(got.Data); j++ {
				want[i].Data[j] *= 0.9
			}
			if !(distance(got.Data, want[i].Data) < 1e-6) {
				t.Errorf("%s: %s is wrong", method, got.Name)
			}
		}
	}
}

func TestALossOrGradientThatIsNotFiniteChangesNothing(t *testing.T) {
	shape := Shape{Features: 20, Hidden: []int{16, 16}, Actions: 3}
	network, _ := loudNetwork(t, shape)
	twin, batch, config := network.Clone(), randomBatch(shape, 300), OptimiserConfig{Method: "soap", Workers: 2}
	o := newTestOptimiser(t, network, config)
	for _, bad := range [][2]float32{{float32(math.Inf(1)), 0}, {0, float32(math.NaN())}} {
		loss := func(sample int, _ []float32, _ float32, _ []float32) (float32, float32) {
			if sample == 299 {
				return bad[0], bad[1]
			}
			return 1, 1
		}
		if _, err := o.Step(batch, func(int) Loss { return loss }, 0.1, 1); !errors.Is(err, ErrNotFinite) {
			t.Errorf("%v gives %v", bad, err)
		}
	}
	stepWith(t, o, randomBatch(shape, 2), testLoss, 0.01)
	stepWith(t, newTestOptimiser(t, twin, config), randomBatch(shape, 2), testLoss, 0.01)
	if !slices.Equal(network.weights, twin.weights) {
		t.Error("the failed steps left a trace")
	}
}

func TestAnOptimisersSettingsAreChecked(t *testing.T) {
	network, _ := New(Shape{Features: 2, Hidden: []int{16}, Actions: 2}, 1)
	for _, config := range []OptimiserConfig{{Method: "sgd"}, {Beta2: 1}, {Beta2: 0.5}, {WeightDecay: -1}, {WeightDecay: math.NaN()}} {
		if _, err := NewOptimiser(network, config); err == nil {
			t.Errorf("%+v is accepted", config)
		}
	}
	o := newTestOptimiser(t, network, OptimiserConfig{Method: "soap"})
	if err := o.Load(NewAdam(network).Tensors()); !strings.Contains(fmt.Sprint(err), "missing") {
		t.Errorf("SOAP takes Adam's state: %v", err)
	}
}
