package train

import (
	"math"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/bestreply"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/league"
	"github.com/dashgym/dashgym/train/internal/rollout"
	"github.com/dashgym/dashgym/train/internal/rundir"
)

// A trainer is a run's learning, with nothing on disk.
type trainer struct {
	config    *Config
	game      env.Definition
	spec      env.Spec
	network   *nn.Network
	algorithm Algorithm
	learner   *learner
	magnet    magnet
	games     *rollout.Games
	delegate  Delegate        // if set, it plays in place of the games
	levels    []env.Level     // for validation
	tree      *bestreply.Tree // for exact validation, once that has begun
	unlisted  bool            // the game has turned out to have no tree
	warnings  []string
	state     state
}

// state is what a run needs, beyond the weights and the optimiser's moments, to go on as if it had never stopped.
// No generator is in it, because every random number is a hash of the seed and of what the number is for.
type state struct {
	Steps          int64                 `json:"steps"`
	Seconds        float64               `json:"seconds"`
	OptimiserSteps int                   `json:"optimiser_steps"`
	EntropyBoost   float64               `json:"entropy_boost,omitempty"`
	Games          []rollout.GameState   `json:"games"`
	Curriculum     curriculum.Curriculum `json:"curriculum"`
	League         *league.League        `json:"league,omitempty"` // if the game has several seats
	Magnet         *blend                `json:"magnet,omitempty"`
	Average        *blend                `json:"average,omitempty"`
	Exploiters     *exploiters           `json:"exploiters,omitempty"`
	Returns        returnStatistics      `json:"returns"`
	Algorithm      []byte                `json:"algorithm,omitempty"`
	Lesson         *lesson               `json:"lesson,omitempty"` // only in a job
	Validation     validationSchedule    `json:"validation"`
	Unlogged       *unlogged             `json:"unlogged,omitempty"`
	Logs           rundir.LogSizes       `json:"logs"`
}

// iterate is one round of learning: play, update the network, and tell the curriculum and the league how it went.
func (t *trainer) iterate() (*rollout.Rollout, Metrics, error) {
	played, err := t.collect()
	if err != nil {
		return nil, nil, err
	}
	metrics := Metrics{}
	metrics.describeEpisodes(played.Episodes, t.spec.Counters)
	metrics.describeGain(t.config, played.Episodes)
	if len(played.Samples) > 0 { // all of a tiny rollout can be held over
		if err := t.learn(played.Samples, metrics); err != nil {
			return nil, nil, err
		}
	}
	t.state.Steps += int64(t.config.Envs * t.config.Horizon)
	if err := t.average(); err != nil {
		return nil, nil, err
	}

	outcomes, results := make([]curriculum.Outcome, len(played.Episodes)), make([]league.Result, len(played.Episodes))
	for i, e := range played.Episodes {
		outcomes[i], results[i] = e.Outcome, e.Result
	}
	t.state.Curriculum.Learn(outcomes, t.state.Steps, metrics)
	if t.state.League != nil {
		err = t.state.League.Learn(results, t.network, t.state.Steps, metrics)
	}
	if err == nil {
		err = t.exploit(metrics)
	}
	return played, metrics, err
}

func (t *trainer) collect() (*rollout.Rollout, error) {
	if t.delegate != nil {
		return t.collectElsewhere()
	}
	return t.games.Collect(t.state.Steps)
}

func (t *trainer) learn(samples []*Sample, metrics Metrics) (err error) {
	returns, advantages := momentsAbout(samples[0].Return), momentsAbout(samples[0].Advantage)
	for _, s := range samples {
		returns, advantages = returns.with(s.Return), advantages.with(s.Advantage)
	}
	variance := returns.variance()
	if math.IsNaN(variance) || math.IsInf(variance, 0) {
		return nn.ErrNotFinite
	}
	if variance > 0 {
		metrics["explained_variance"] = 1 - advantages.variance()/variance
	}
	if t.config.NormaliseValue {
		bias := advantages.mean()
		if _, ok := t.algorithm.(*alphaZero); ok { // its advantages are over the search's value, and not the network's
			bias = returns.mean() - t.state.Returns.Mean
		}
		t.state.Returns.learn(returns, bias, t.network, t.config.From != "")
		if t.spec.Seats == 1 {
			discountClock(samples, float32(t.config.Gamma), float32(t.config.Lambda))
		}
	}

	defer func() { // the algorithm may be a user's
		if cause := recover(); cause != nil {
			err = env.Panicked(cause)
		}
	}()
	update := Update{Samples: samples, Network: t.network, Steps: t.state.Steps, Done: t.done(), Metrics: metrics, learner: t.learner}
	if update.regularise, err = t.regulariser(); err != nil {
		return err
	}
	if err := t.algorithm.Learn(&update); err != nil {
		return err
	}
	// Only now, so that the network has learned from the very inputs that it acted on.
	t.learner.observe(samples)
	return nil
}

// close frees the games.
func (t *trainer) close() {
	if t.games != nil {
		t.games.Close()
	}
	if t.tree != nil {
		t.tree.Close()
	}
	if e := t.state.Exploiters; e != nil && e.trainer != nil {
		e.trainer.close()
	}
}

func (t *trainer) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(t.warnings, warning) {
			t.warnings = append(t.warnings, warning)
		}
	}
}

// done is the share of the budget that is spent. The schedules follow it, so a larger budget stretches them.
func (t *trainer) done() float64 {
	if t.config.Steps > 0 {
		return min(1, float64(t.state.Steps)/float64(t.config.Steps))
	}
	return min(1, t.state.Seconds/(60*t.config.Minutes))
}
