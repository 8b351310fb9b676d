package train

import "github.com/dashgym/dashgym/env"

func init() {
	Register("ppo", func(config Config, _ env.Game) (Algorithm, error) { return ppo{float32(config.Clip)}, nil })
}

// ppo is Proximal Policy Optimization (Schulman et al., 2017), with the clipped surrogate objective.
type ppo struct{ clip float32 }

func (a ppo) Learn(update *Update) error {
	update.NormaliseAdvantages()
	return update.Descend(update.Samples, a.loss)
}

func (a ppo) loss(s *Sample, p *Prediction) float32 {
	if p.Ratio > 1+a.clip && s.Advantage > 0 || p.Ratio < 1-a.clip && s.Advantage < 0 {
		clipped := min(max(p.Ratio, 1-a.clip), 1+a.clip)
		return -clipped * s.Advantage // a constant, with no gradient
	}
	p.AddLogProbGradient(s.Action, -p.Ratio*s.Advantage)
	return -p.Ratio * s.Advantage
}
