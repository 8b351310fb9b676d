package search

import (
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

// NetworkGuide ranks nodes by their discounted rewards plus the network's value, and tries only the actions that the
// policy finds at least floor times as likely as its favourite. The guide is for one goroutine.
func NetworkGuide(network *nn.Network, gamma float64, floor float32) Guide {
	evaluator := nn.NewEvaluator(network)
	probs := make([]float32, network.Shape().Actions)
	seen := env.Observation{Legal: make([]bool, len(probs))}
	input := make([][]env.Feature, 1)
	return func(_, node *Node) bool {
		discount := math.Pow(gamma, float64(max(0, node.Depth-1)))
		node.Gain += discount * float64(node.Reward)
		node.Worth = node.Gain
		if node.Status == env.Terminated {
			return true
		}
		seen.Read(node.Game, 0)
		input[0] = seen.Features
		out := evaluator.Forward(input)
		node.Worth += discount * gamma * float64(out.Value(0))
		nn.Softmax(probs, out.Logits(0), seen.Legal)
		least := floor * slices.Max(probs)
		for action, p := range probs {
			if seen.Legal[action] && p >= least {
				node.Actions = append(node.Actions, action)
			}
		}
		return true
	}
}
