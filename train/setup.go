package train

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/train/internal/curriculum"
	"github.com/dashgym/dashgym/train/internal/league"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// newTrainer prepares to train with checked settings, from the start or, if saved is not nil, from there.
func newTrainer(game env.Definition, config *Config, saved *checkpoints.Checkpoint) (*trainer, error) {
	return newTrainerAgainst(game, config, saved, nil)
}

// newTrainerAgainst is newTrainer for an exploiter, whose settings name the target in place of a file.
func newTrainerAgainst(game env.Definition, config *Config, saved *checkpoints.Checkpoint, target *nn.Network) (*trainer, error) {
	t, err := prepare(game, config, saved, target)
	if err != nil {
		return nil, err
	}
	if t.learner, err = newLearner(config, t.network); err != nil {
		return nil, err
	}
	if saved != nil {
		t.learner.optimiser.Steps, t.learner.entropyBoost = t.state.OptimiserSteps, t.state.EntropyBoost
		if err := t.learner.optimiser.Load(saved.Optimiser); err != nil {
			return nil, err
		}
		t.games, err = rollout.Restore(t.rolloutConfig(), t.state.Games, 0)
		return t, err
	}
	if t.games, err = rollout.Start(t.rolloutConfig(), t.state.Games, 0); err != nil {
		return nil, err
	}
	first, err := t.games.Observations()
	if err != nil {
		t.games.Close()
		return nil, err
	}
	if config.From == "" {
		t.network.Observe(first)
	}
	return t, nil
}

// prepare returns a trainer that has all but its learner and its games.
func prepare(game env.Definition, config *Config, saved *checkpoints.Checkpoint, target *nn.Network) (*trainer, error) {
	instance, err := game.Make(game.TrainingSettings(config.Set))
	if err != nil {
		return nil, err
	}
	defer closeGame(instance)
	t := &trainer{config: config, game: game}
	if t.spec, err = config.spec(instance); err != nil {
		return nil, err
	}
	if len(config.Inputs) > 0 {
		config.Inputs = t.spec.InUse().Names() // in one order, however they were typed
	}
	if t.state.Curriculum, err = t.newCurriculum(instance); err != nil {
		return nil, err
	}
	if t.spec.Seats > 1 {
		t.state.League = league.New(league.Config{
			Spec: t.spec, Opponents: config.Opponents, SelfShare: config.SelfShare, PastShare: config.PastShare,
			FreezeEvery: config.FreezeEvery, Pool: config.Pool, ExploiterShare: config.ExploiterShare,
		})
	}
	if len(config.Opponents) > 0 && config.SelfShare+config.PastShare >= 1 {
		t.warn("self_share and past_share add up to 1, so the opponents are met only in validation: lower them to train against the opponents")
	}
	if saved == nil {
		err = t.start(instance, target)
	} else {
		err = t.restore(saved)
	}
	if err != nil {
		return nil, err
	}
	if t.algorithm, err = newAlgorithm(*config, instance); err != nil {
		return nil, err
	}
	if stateful, ok := t.algorithm.(encoding.BinaryUnmarshaler); ok && t.state.Algorithm != nil {
		if err := stateful.UnmarshalBinary(t.state.Algorithm); err != nil {
			return nil, fmt.Errorf("the state of %s: %w", config.Algo, err)
		}
	}
	return t, nil
}

func (t *trainer) rolloutConfig() rollout.Config {
	c := t.config
	config := rollout.Config{
		Game: t.game, Settings: t.game.TrainingSettings(c.Set), Seed: c.Seed, Workers: c.Workers,
		Horizon: c.Horizon, Gamma: float32(c.Gamma), Lambda: float32(c.Lambda),
		Network: t.network, Curriculum: t.state.Curriculum, League: t.state.League, LearnerShare: c.LearnerShare,
		UnseededBaselines: c.Version < 2,
	}
	_, config.CentreRewards = t.algorithm.(*alphaZero) // its search counts rewards in that way
	if teacher, ok := t.algorithm.(Teacher); ok {
		config.Labellers = append(config.Labellers, teacher.NewLabeller)
	}
	if c.FatalWeight > 0 {
		config.Labellers = append(config.Labellers, func(network *nn.Network) Labeller {
			return newFatalFinder(t.spec, network, c.FatalDepth, c.FatalMargin)
		})
	}
	return config
}

func (t *trainer) start(instance env.Game, target *nn.Network) (err error) {
	if stages, ok := t.state.Curriculum.(*curriculum.Stages); ok {
		if err := stages.Load(instance); err != nil {
			return err
		}
	}
	if t.network, err = t.firstNetwork(target); err != nil {
		return err
	}
	shape := t.network.Shape()
	t.config.Hidden, t.config.Inputs, t.config.Memory, t.config.Network = shape.Hidden, shape.Inputs().Names(), shape.Memory, shape.Name
	t.state.Games = make([]rollout.GameState, t.config.Envs)
	if t.config.NormaliseValue && t.config.From == "" {
		t.network.SetValueScale(t.state.Returns.scale())
	}
	if t.state.League != nil {
		return t.state.League.Start(t.network, target)
	}
	return nil
}

func (t *trainer) firstNetwork(target *nn.Network) (*nn.Network, error) {
	if t.config.From == "" {
		return nn.New(t.config.shape(t.spec), hashrand.Uint64(t.config.Seed, rollout.ForWeights))
	}
	if target != nil {
		return target, nil
	}
	from, err := checkpoints.Open(t.config.From, t.game.Name)
	if err != nil {
		return nil, err
	}
	if err := from.Fits(t.spec); err != nil {
		return nil, fmt.Errorf("%s: %w", t.config.From, err)
	}
	return from.Network, nil
}

func (t *trainer) restore(saved *checkpoints.Checkpoint) error {
	if err := saved.Fits(t.spec); err != nil {
		return err
	}
	if saved.Trainer == nil {
		return errors.New("the checkpoint holds weights only: start a new run from it with --from")
	}
	// Saved settings that the state depends on could have been edited in config.json.
	settings, err := settingsOf(saved, t.game)
	if err != nil {
		return err
	}
	if len(t.config.Inputs) == 0 { // the game's own choice, which was written down when the run began
		t.config.Inputs = settings.Inputs
	}
	if err := t.config.checkResumes(&settings); err != nil {
		return err
	}
	if err := json.Unmarshal(saved.Trainer, &t.state); err != nil {
		return fmt.Errorf("the trainer's state: %w", err)
	}
	if t.network = saved.Network; t.state.League != nil {
		return t.state.League.Wake()
	}
	return nil
}

// settingsOf returns the settings of the run that saved a checkpoint.
func settingsOf(saved *checkpoints.Checkpoint, game env.Definition) (Config, error) {
	settings := DefaultConfig(game)
	settings.Stages = nil
	settings.dropLaterSettings()
	if err := json.Unmarshal(saved.Info.Settings, &settings); err != nil {
		return settings, fmt.Errorf("the checkpoint's settings: %w", err)
	}
	settings.dropIgnoredSettings(game)
	return settings, nil
}

// checkpoint returns a network with the run's description, for playing.
func (t *trainer) checkpoint(network *nn.Network) (c *checkpoints.Checkpoint, err error) {
	c = checkpoints.New(t.spec, network)
	c.Info.Steps, c.Info.Seconds = t.state.Steps, t.state.Seconds
	c.Info.Settings, err = json.Marshal(t.config)
	return c, err
}

// snapshot returns a checkpoint from which restore can go on.
func (t *trainer) snapshot() (*checkpoints.Checkpoint, error) {
	c, err := t.checkpoint(t.network)
	if err != nil {
		return nil, err
	}
	if stateful, ok := t.algorithm.(encoding.BinaryMarshaler); ok {
		if t.state.Algorithm, err = stateful.MarshalBinary(); err != nil {
			return nil, fmt.Errorf("the state of %s: %w", t.config.Algo, err)
		}
	}
	if err := t.state.Exploiters.snapshot(); err != nil {
		return nil, err
	}
	t.state.OptimiserSteps, c.Optimiser = t.learner.optimiser.Steps, t.learner.optimiser.Tensors()
	t.state.EntropyBoost = t.learner.entropyBoost
	c.Trainer, err = json.Marshal(t.state)
	return c, err
}
