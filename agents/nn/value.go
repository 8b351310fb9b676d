package nn

import "slices"

// A valueScale says that the head's raw value v stands for mean + deviation*v.
type valueScale struct{ mean, deviation float32 }

var unscaled = valueScale{0, 1}

// SetValueScale makes the head's raw value v stand for mean + deviation*v, for training on normalised targets.
// An [Evaluator] and [Network.Tensors] give values in the game's units; a [Loss] sees and differentiates the raw v.
// The deviation must be above 0.
func (n *Network) SetValueScale(mean, deviation float32) { n.scale = valueScale{mean, deviation} }

// ValueScale is 0 and 1 in a network that is new, or that was loaded without its optimiser.
func (n *Network) ValueScale() (mean, deviation float32) { return n.scale.mean, n.scale.deviation }

// RescaleValue is [Network.SetValueScale], but changes the head so that the network's values stay as they were.
func (n *Network) RescaleValue(mean, deviation float32) {
	to := valueScale{mean, deviation}
	for _, p := range n.valueParts() {
		for _, row := range p.rows(n.weights) {
			row[0] = n.scale.convert(p.kind, row[0], to)
		}
	}
	n.scale = to
}

// convert returns the weight or the bias that means in another scale what x means in this one.
func (s valueScale) convert(kind blockKind, x float32, to valueScale) float32 {
	y := float64(x) * float64(s.deviation)
	if kind == biasBlock {
		y += float64(s.mean) - float64(to.mean)
	}
	return float32(y / float64(to.deviation))
}

// valueParts are the value's weights and its bias.
func (n *Network) valueParts() []part { return n.parts[len(n.parts)-2:] }

// The names under which an optimiser saves the raw value head, which folding the scale into it would round.
const (
	rawValue      = "adam.raw."
	rawValueScale = rawValue + "value.scale"
)

func (n *Network) rawValueTensors() []Tensor {
	if n.scale == unscaled {
		return nil
	}
	scale := Tensor{rawValueScale, []int{2}, []float32{n.scale.mean, n.scale.deviation}}
	return append(exportParts(n.valueParts(), rawValue, n.weights), scale)
}

func (n *Network) loadRawValue(tensors []Tensor) error {
	if !slices.ContainsFunc(tensors, func(t Tensor) bool { return t.Name == rawValueScale }) {
		return nil
	}
	scale, err := find(tensors, rawValueScale, []int{2})
	if err != nil {
		return err
	}
	n.SetValueScale(scale[0], scale[1])
	return loadParts(n.valueParts(), rawValue, n.weights, tensors)
}
