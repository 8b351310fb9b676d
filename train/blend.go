package train

import (
	"encoding/json"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
)

// A blend is a running mean of the learner's weights. Nil is the blend of none.
type blend struct {
	network *nn.Network
	count   int // of the networks in it
}

// towards returns the blend moved a share of the way to the learner.
func (b *blend) towards(learner *nn.Network, share float64) (*blend, error) {
	tensors, count := learner.Tensors(), 1
	if b != nil {
		for i, old := range b.network.Tensors() {
			for j, x := range old.Data {
				tensors[i].Data[j] = x + float32(share)*(tensors[i].Data[j]-x)
			}
		}
		count += b.count
	}
	network, err := nn.FromTensors(learner.Shape(), tensors)
	return &blend{network, count}, err
}

type savedBlend struct {
	Weights []byte `json:"weights"` // a checkpoint
	Count   int    `json:"count"`
}

func (b *blend) MarshalJSON() ([]byte, error) {
	weights, err := checkpoints.New(env.Spec{}, b.network).Encode()
	if err != nil {
		return nil, err
	}
	return json.Marshal(savedBlend{weights, b.count})
}

func (b *blend) UnmarshalJSON(text []byte) error {
	var saved savedBlend
	if err := json.Unmarshal(text, &saved); err != nil {
		return err
	}
	c, err := checkpoints.Decode(saved.Weights)
	if err == nil {
		*b = blend{c.Network, saved.Count}
	}
	return err
}

// average adds the learner to the mean of its weights, in the last share of the run that the settings give. The mean
// has less of the last updates' noise, and in self-play it lies nearer the middle of the learner's circles.
func (t *trainer) average() error {
	mean, share := t.state.Average, 1.0
	if t.done() <= 1-t.config.Average { // it may be so again, once the budget has been raised
		t.state.Average = nil
		return nil
	}
	if mean != nil {
		share /= float64(mean.count + 1)
	}
	mean, err := mean.towards(t.network, share)
	if err == nil {
		t.state.Average = mean
	}
	return err
}

// player returns the network that is validated and kept.
func (t *trainer) player() *nn.Network {
	if t.state.Average != nil {
		return t.state.Average.network
	}
	return t.network
}
