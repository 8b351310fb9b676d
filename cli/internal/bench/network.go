package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train"
)

const batchSize = 512

// Network times a training step (forward, backward, Adam) of the default network on one thread, beside the same network
// made of stock Gorgonia ops with a dense input. Both minimise the squares of their outputs on real observations.
func Network(ctx context.Context, game env.Definition) (Comparison, error) {
	vector, err := env.NewVector(env.VectorConfig{Game: game, Games: batchSize})
	if err != nil {
		return Comparison{}, err
	}
	defer vector.Close()
	first, err := vector.Reset()
	if err != nil {
		return Comparison{}, err
	}
	var batch [][]env.Feature
	for _, seen := range first.Observations {
		if seen.Acting && len(batch) < batchSize {
			batch = append(batch, seen.Features)
		}
	}
	shape := nn.Shape{Features: vector.Spec().Features, Hidden: train.DefaultConfig(game).Hidden, Actions: vector.Spec().Actions}
	ours, err := customStep(shape, batch)
	if err != nil {
		return Comparison{}, err
	}
	stock, err := stockStep(shape, batch)
	if err != nil {
		return Comparison{}, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // gonum would use every core
	c := Comparison{Name: "network", Unit: "samples/s", Peer: "stock Gorgonia ops"}
	return c.compare(ctx, 5, repeating(ours), repeating(stock))
}

func customStep(shape nn.Shape, batch [][]env.Feature) (func() (int, error), error) {
	network, err := nn.New(shape, 1)
	if err != nil {
		return nil, err
	}
	graph, err := nn.NewGraph(network)
	adam := nn.NewAdam(network)
	squares := func(_ int, logits []float32, value float32, dLogits []float32) (loss, dValue float32) {
		for a, logit := range logits {
			loss, dLogits[a] = loss+logit*logit, 2*logit
		}
		return loss + value*value, 2 * value
	}
	return func() (int, error) {
		if _, err := graph.Backward(batch, squares); err != nil {
			return 0, err
		}
		_, err := adam.Step([]*nn.Graph{graph}, learningRate, 1)
		return len(batch), err
	}, err
}

// learningRate is so low that the outputs never reach 0, where both networks would have nothing to compute.
const learningRate = 1e-7

func stockStep(shape nn.Shape, batch [][]env.Feature) (func() (int, error), error) {
	dense := make([]float32, len(batch)*shape.Features)
	for i, features := range batch {
		for _, feature := range features {
			dense[i*shape.Features+int(feature)]++
		}
	}
	graph := gorgonia.NewGraph()
	input := tensor.New(tensor.WithShape(len(batch), shape.Features), tensor.WithBacking(dense))
	x := gorgonia.NodeFromAny(graph, input, gorgonia.WithName("input"))
	var learnables gorgonia.Nodes
	learnable := func(rows, cols int) *gorgonia.Node {
		node := gorgonia.NewMatrix(graph, tensor.Float32, gorgonia.WithShape(rows, cols),
			gorgonia.WithName(fmt.Sprint("weights", len(learnables))), gorgonia.WithInit(gorgonia.GlorotN(1)))
		learnables = append(learnables, node)
		return node
	}
	for i, width := range append(slices.Clone(shape.Hidden), shape.Actions+1) {
		x = gorgonia.Must(gorgonia.Mul(x, learnable(x.Shape()[1], width)))
		x = gorgonia.Must(gorgonia.BroadcastAdd(x, learnable(1, width), nil, []byte{0}))
		if i < len(shape.Hidden) {
			x = gorgonia.Must(gorgonia.Rectify(x))
		}
	}
	if _, err := gorgonia.Grad(gorgonia.Must(gorgonia.Sum(gorgonia.Must(gorgonia.Square(x)))), learnables...); err != nil {
		return nil, err
	}
	machine := gorgonia.NewTapeMachine(graph, gorgonia.BindDualValues(learnables...))
	adam := gorgonia.NewAdamSolver(gorgonia.WithLearnRate(learningRate))
	return func() (int, error) {
		machine.Reset()
		if err := machine.RunAll(); err != nil {
			return 0, err
		}
		return len(batch), adam.Step(gorgonia.NodesToValueGrads(learnables))
	}, nil
}
