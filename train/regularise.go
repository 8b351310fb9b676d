package train

// This file is regularised self-play. Where the best play is a mixture, plain self-play circles the equilibrium, and
// forgets how to answer the moves that it has stopped making.
//
// The magnet is a penalty on the KL divergence from a copy of the policy that trails the learner. It turns the circles
// into a spiral, as in magnetic mirror descent (Sokota et al., 2023) and NashPG (Yu et al., 2025).
//
// The barrier is the mean of -log p over the legal actions. Under an entropy bonus a bad action's probability falls
// exponentially with its cost, and under the barrier only in inverse proportion. So every part of the game is still
// played now and then, and an action that becomes good again is soon found.

// hiddenDefaults are for games with hidden information. They were measured on Leduc poker: see docs/results.md.
const hiddenDefaults = `{"self_share": 1, "past_share": 0, "magnet": 0.4, "barrier": 0.04, "final_barrier": 0.006, "average": 0.6,
	"entropy": 0.01, "final_entropy": 0}`

// regulariser moves the magnet, and returns what adds both terms to a loss for some samples. It returns nil if they
// have no weight, or against fixed opponents alone, where they would only slow the learner.
func (t *trainer) regulariser() (func([]*Sample, Loss) Loss, error) {
	c := t.config
	pull, barrier := float32(c.Magnet), float32(c.Barrier+t.done()*(c.FinalBarrier-c.Barrier))
	if pull == 0 && barrier == 0 || len(c.Opponents) > 0 && c.SelfShare+c.PastShare == 0 {
		return nil, nil
	}
	if pull > 0 {
		update := float64(c.Envs * c.Horizon)
		moved, err := t.state.Magnet.towards(t.network, update/(update+float64(c.MagnetLag)))
		if err != nil {
			return nil, err
		}
		t.state.Magnet = moved
	}
	return func(samples []*Sample, loss Loss) Loss {
		if pull > 0 {
			t.magnet.annotate(samples, t.state.Magnet.network, c.Workers)
		}
		return func(s *Sample, p *Prediction) float32 {
			return loss(s, p) + magnetLoss(s.Magnet, pull, p) + barrierLoss(s.Legal, barrier, p)
		}
	}, nil
}

// magnetLoss is the weight times the policy's KL divergence from the magnet's. It adds its gradient.
func magnetLoss(logProbs []float32, weight float32, p *Prediction) float32 {
	var kl float32
	for a, logProb := range logProbs {
		kl += p.Probs[a] * (p.LogProbs[a] - logProb)
	}
	for a, logProb := range logProbs {
		p.Gradient[a] += weight * p.Probs[a] * (p.LogProbs[a] - logProb - kl)
	}
	return weight * kl
}

// barrierLoss is the weight times the mean of -log p over the legal actions. It adds its gradient.
func barrierLoss(legal []bool, weight float32, p *Prediction) float32 {
	var count, sum float32
	for a, allowed := range legal {
		if allowed {
			count, sum = count+1, sum+p.LogProbs[a]
		}
	}
	for a, allowed := range legal {
		if allowed {
			p.Gradient[a] += weight * (p.Probs[a] - 1/count)
		}
	}
	return -weight * sum / count
}
