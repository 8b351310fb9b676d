package train

import (
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
)

type expert struct{}

func newExpert(*Config, *nn.Network) *expert          { return nil }
func (e *expert) label(env.Game, []float32) []float32 { return nil }
func expertLoss(float32) policyLoss                   { return nil }
