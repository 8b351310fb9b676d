package nn

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

func TestEveryShapeSurvivesItsTensorsAndCloning(t *testing.T) {
	forEachShape(t, func(t *testing.T, shape Shape) {
		network, _ := loudNetwork(t, shape)
		batch := randomBatch(shape, 9)
		network.Observe(batch.Observations[:4])
		loaded, err := FromTensors(shape, network.Tensors())
		if err != nil {
			t.Fatal(err)
		}
		for _, twin := range []*Network{network.Clone(), loaded} {
			twin.Observe(batch.Observations[4:])
			if twin == loaded {
				network.Observe(batch.Observations[4:])
			}
		}
		if !reflect.DeepEqual(network.Tensors(), loaded.Tensors()) ||
			stepwiseCost(NewEvaluator(network), batch) != stepwiseCost(NewEvaluator(loaded), batch) {
			t.Error("the loaded network differs, or a clone shares its statistics")
		}
	})
}

func TestTheValueSpeaksTheGamesUnitsAndResumesExactly(t *testing.T) {
	network, graph, batch := fixture(t, 1)
	value := func(n *Network) float64 { return float64(NewEvaluator(n).Forward(batch).Value(0)) }
	raw := value(network)
	network.SetValueScale(300, 7)
	loaded, err := FromTensors(network.Shape(), network.Tensors())
	if err != nil {
		t.Fatal(err)
	}
	rescaled := network.Clone()
	rescaled.RescaleValue(-20, 0.3)
	for name, n := range map[string]*Network{"scaled": network, "loaded": loaded, "rescaled": rescaled} {
		if got := value(n); math.Abs(got-(300+7*raw)) > 1e-3 {
			t.Errorf("the %s network's value is %v: want %v", name, got, 300+7*raw)
		}
	}
	_, _ = graph.Backward(batch, func(_ int, _ []float32, value float32, _ []float32) (float32, float32) {
		if float64(value) != raw {
			t.Errorf("the loss sees %v: want the raw %v", value, raw)
		}
		return 0, 0
	})
	if err := NewAdam(loaded).Load(NewAdam(network).Tensors()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(loaded.weights, network.weights) || loaded.scale != network.scale {
		t.Error("the optimiser's tensors do not restore the head")
	}
}

func TestValuesInAnyUnitsAreNormalisedAlike(t *testing.T) {
	units := [][2]float64{{0, 1}, {0, 1e-6}, {0, 1e6}, {1e6, 100}, {-3e30, 1e28}, {42, 0}} // offsets and scales
	z, random := newNormaliser(len(units)), hashrand.New(1)
	in := func(x float64) (values []float32) {
		for _, u := range units {
			values = append(values, float32(u[0]+u[1]*x))
		}
		return values
	}
	for update := range 200 { // the mean drifts from 0 to 2
		batch := []*env.Observation{{Values: in(math.NaN())}}
		for range 50 {
			batch = append(batch, &env.Observation{Values: in(float64(update)/100 + random.NormFloat64())})
		}
		z.observe(batch, func(o *env.Observation) []float32 { return o.Values })
	}
	for x, want := range map[float64]float64{1: 0, 3: 2 / math.Sqrt(1+1.0/3), -1e4: -Clip} {
		got := in(x)
		z.apply(got, got)
		for i, u := range units {
			if u[1] == 0 && got[i] != 0 || u[1] != 0 && !(math.Abs(float64(got[i])-want) < 0.05) {
				t.Errorf("%v with the offset and scale %v becomes %v", x, u, got[i])
			}
		}
	}
}

func TestASmallSpriteKeepsItsShades(t *testing.T) {
	network, err := New(ShapeFor(env.Spec{Actions: 2, Grid: env.GridSpec{Height: 40, Width: 40, Channels: 2}}, []int{16}, 0, ""), 1)
	if err != nil {
		t.Fatal(err)
	}
	picture := make([]float32, 40*40*2)
	picture[0], picture[2], picture[5] = 255, 128, 1
	network.Observe([]*env.Observation{{Channels: picture}})
	network.channels.apply(picture, picture)
	for i, want := range []float64{5, 0, 2.5, 0, 0, 5} {
		if math.Abs(float64(picture[i])-want) > 0.05 {
			t.Errorf("number %d is %v: want %v", i, picture[i], want)
		}
	}
}

func TestTheDefaultConvolutionsSeeEveryCellOfAnyGrid(t *testing.T) {
	sides := []int{1, 2, 3, 5, 6, 10, 13, 21, 22, 49, 84, 96, 210}
	for i := range len(sides) * len(sides) * 2 {
		grid := env.GridSpec{Height: sides[i/2%len(sides)], Width: sides[i/2/len(sides)], Codes: 12 * (i % 2), Channels: 3 * (1 - i%2)}
		shape := ShapeFor(env.Spec{Actions: 2, Grid: grid}, []int{128}, 0, "")
		if err := shape.Check(); err != nil {
			t.Fatalf("%+v: %v", grid, err)
		}
		in := volume{grid.Height, grid.Width, 1}
		for _, c := range shape.Grid.Convolutions {
			if (in.height-c.Height)%c.Stride != 0 || (in.width-c.Width)%c.Stride != 0 {
				t.Errorf("%+v: %+v misses an edge of %v", grid, c, in)
			}
			in = c.output(in)
		}
		if in.size() > 2048 {
			t.Errorf("%+v leaves %v", grid, in)
		}
	}
}

func TestImpossibleShapesAreNamed(t *testing.T) {
	board := func(c Convolution) GridShape {
		return GridShape{Height: 4, Width: 4, Codes: 2, Convolutions: []Convolution{c}}
	}
	for want, shape := range map[string]Shape{
		"needs features, values or a grid": {},
		"the memory's width":               {Values: 1, Memory: -16},
		"either 1 to 256 codes":            {Grid: GridShape{Height: 2, Width: 2}},
		"rows and columns":                 {Values: 1, Grid: GridShape{Width: 2, Codes: 2}},
		"does not fit":                     {Grid: board(Convolution{Filters: 16, Height: 5, Width: 1, Stride: 1})},
		"the stride":                       {Grid: board(Convolution{Filters: 16, Height: 1, Width: 1})},
		"without a convolution":            {Grid: GridShape{Height: 100, Width: 100, Codes: 10}},
		"weights: the limit":               {Grid: GridShape{Height: 1000, Width: 1000, Channels: 2}},
	} {
		shape.Hidden, shape.Actions = []int{16}, 2
		if err := shape.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
