package bench

import (
	"fmt"
	"slices"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/dashgym/dashgym/agents/nn"
)

// widths returns those of the hidden layers and the head.
func widths(shape nn.Shape) []int { return append(slices.Clone(shape.Hidden), shape.Actions+1) }

// stockStep returns a training step of dense layers that are made of Gorgonia's own ops.
func stockStep(widths []int, input []float32, samples int) (func() (int, error), error) {
	graph := gorgonia.NewGraph()
	matrix := tensor.New(tensor.WithShape(samples, len(input)/samples), tensor.WithBacking(input))
	x := gorgonia.NodeFromAny(graph, matrix, gorgonia.WithName("input"))
	var learnables gorgonia.Nodes
	learnable := func(rows, cols int) *gorgonia.Node {
		node := gorgonia.NewMatrix(graph, tensor.Float32, gorgonia.WithShape(rows, cols),
			gorgonia.WithName(fmt.Sprint("weights", len(learnables))), gorgonia.WithInit(gorgonia.GlorotN(1)))
		learnables = append(learnables, node)
		return node
	}
	for i, width := range widths {
		x = gorgonia.Must(gorgonia.Mul(x, learnable(x.Shape()[1], width)))
		x = gorgonia.Must(gorgonia.BroadcastAdd(x, learnable(1, width), nil, []byte{0}))
		if i < len(widths)-1 {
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
		return samples, adam.Step(gorgonia.NodesToValueGrads(learnables))
	}, nil
}
