package train

import "fmt"

// maxSavedBytes is the size of the largest checkpoint that can be opened.
const maxSavedBytes = 512 << 20

// checkSavedSize refuses, before any work is done, a run whose latest checkpoint would grow too large to be resumed.
func (t *trainer) checkSavedSize() error {
	weights, moments := 0, 0
	for _, tensor := range t.network.Tensors() {
		weights += 4 * len(tensor.Data)
	}
	for _, tensor := range t.learner.optimiser.Tensors() {
		moments += 4 * len(tensor.Data)
	}
	size := weights + moments
	if league := t.state.League; league != nil {
		size += league.MostBytes(weights) * 4 / 3 // in base 64
	}
	if a, ok := t.algorithm.(*alphaZero); ok {
		size += a.MostBytes() * 4 / 3
	}
	if t.config.Magnet > 0 || t.config.Average > 0 {
		size += 2 * weights * 4 / 3
	}
	if t.config.ExploiterSteps > 0 { // their pool, and the one in training with the two networks of its own league
		size += (t.config.Pool*weights + weights + moments + 2*weights*4/3) * 4 / 3
	}
	if size > maxSavedBytes*9/10 {
		return fmt.Errorf("the run's checkpoint would grow to %d MiB, and the limit is %d: choose a smaller network or pool",
			size>>20, maxSavedBytes*9/10>>20)
	}
	return nil
}
