package train

import (
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
)

// A trainer is a run's learning, with nothing on disk.
type trainer struct {
	config     *Config
	game       env.Definition
	spec       env.Spec
	network    *nn.Network
	curriculum curriculum
	collectors []*collector
	learner    *learner
	rollout    rollout
	state      state
	delegate   Delegate // if set, it plays in place of the collectors
}

// state is what a run needs, beyond the weights and the optimiser's moments, to go on as if it had never stopped.
// No generator is in it, because every random number is a hash of the seed and of what the number is for.
type state struct {
	Steps          int64       `json:"steps"`
	Seconds        float64     `json:"seconds"`
	OptimiserSteps int         `json:"optimiser_steps"`
	Games          []gameState `json:"games"`
	Curriculum     curriculum  `json:"curriculum"`
	League         *league     `json:"league,omitempty"` // if the game has several seats
	Logs           logSizes    `json:"logs"`
}

// iterate is one round of learning: collect experience, estimate advantages, update, and report.
func (t *trainer) iterate() (Metrics, error) {
	if err := t.collect(); err != nil {
		return nil, err
	}

	config, done := t.config, t.done()
	rate := config.LearningRate + done*(config.FinalLearningRate-config.LearningRate)
	goal := objective{
		valueWeight:   float32(config.ValueWeight),
		entropyWeight: float32(config.Entropy + done*(config.FinalEntropy-config.Entropy)),
	}
	if config.Algo == "expert" {
		goal.policy = expertLoss(t.rollout.samples, config)
	} else {
		goal.policy = ppoLoss(t.rollout.samples, float32(config.Clip))
	}
	metrics := Metrics{"learning_rate": rate}
	if err := t.learner.update(t.rollout.samples, goal, rate, metrics); err != nil {
		return nil, err
	}

	t.state.Steps += int64(config.Envs * config.Horizon)
	t.rollout.describe(t.spec.Counters, metrics)
	t.curriculum.learn(t.rollout.episodes, t.state.Steps, metrics)
	if t.state.League != nil {
		return metrics, t.state.League.learn(t.rollout.episodes, t.network, t.state.Steps, metrics)
	}
	return metrics, nil
}

func (t *trainer) collect() error {
	if t.delegate != nil {
		return t.collectElsewhere()
	}
	err := parallel.Each(len(t.collectors), t.config.Workers, func(i int) error { return t.collectors[i].collect() })
	r := &t.rollout
	r.samples, r.episodes = r.samples[:0], r.episodes[:0]
	for _, c := range t.collectors {
		for _, table := range c.tables {
			r.episodes = append(r.episodes, table.episodes...)
			for _, seat := range table.seats {
				r.samples = append(r.samples, seat.samples...)
			}
		}
	}
	return err
}

// done is the share of the budget that is spent. The schedules follow it, so a larger budget stretches them.
func (t *trainer) done() float64 {
	if t.config.Steps > 0 {
		return min(1, float64(t.state.Steps)/float64(t.config.Steps))
	}
	return min(1, t.state.Seconds/(60*t.config.Minutes))
}
