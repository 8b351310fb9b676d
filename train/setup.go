package train

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/parallel"
)

// collectorsPerWorker lets a worker that is done take over from a slower one, and keeps the games in play in the cache.
const collectorsPerWorker = 16

// blankTrainer returns a trainer with no network yet, and an instance of its game.
func blankTrainer(game env.Definition, config *Config) (*trainer, env.Game, error) {
	instance, err := game.New(game.Training.With(config.Set))
	if err != nil {
		return nil, nil, err
	}
	t := &trainer{config: config, game: game, spec: instance.Spec()}
	t.curriculum = newCurriculum(config, game, t.spec)
	t.state.Curriculum = t.curriculum
	if t.spec.Seats > 1 {
		t.state.League = &league{config: config, spec: t.spec}
	}
	return t, instance, nil
}

// newTrainer prepares to train with checked settings, from the start or, if saved is not nil, from there.
func newTrainer(game env.Definition, config *Config, saved *checkpoints.Checkpoint) (*trainer, error) {
	t, instance, err := blankTrainer(game, config)
	if err != nil {
		return nil, err
	}
	if saved == nil {
		err = t.start(instance)
	} else {
		err = t.restore(saved)
	}
	if err != nil {
		return nil, err
	}
	t.collectors = make([]*collector, min(collectorsPerWorker*config.Workers, config.Envs))
	return t, parallel.Each(len(t.collectors), config.Workers, func(i int) (err error) {
		from, to := parallel.Share(config.Envs, len(t.collectors), i)
		t.collectors[i], err = newCollector(t, from, to, saved != nil)
		return err
	})
}

func (t *trainer) start(instance env.Game) (err error) {
	if staged, ok := t.curriculum.(*stages); ok {
		if err := staged.load(instance); err != nil {
			return err
		}
	}
	if err := instance.Reset(env.Level{Seed: env.FirstValidationSeed}); err != nil {
		return err
	}
	if t.network, err = t.firstNetwork(); err != nil {
		return err
	}
	t.config.Hidden = t.network.Shape().Hidden
	t.state.Games = make([]gameState, t.config.Envs)
	if t.state.League != nil {
		if err := t.state.League.start(t.network); err != nil {
			return err
		}
	}
	t.learner, err = newLearner(t.config, t.network)
	return err
}

func (t *trainer) firstNetwork() (*nn.Network, error) {
	if t.config.From == "" {
		return nn.New(t.config.shape(t.spec), hashrand.Uint64(t.config.Seed, forWeights))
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

func (t *trainer) restoreState(saved *checkpoints.Checkpoint) error {
	if err := saved.Fits(t.spec); err != nil {
		return err
	}
	if saved.Trainer == nil {
		return errors.New("the checkpoint holds weights only: start a new run from it with --from")
	}
	// Saved settings that the state depends on could have been edited in config.json.
	settings := DefaultConfig(t.game)
	settings.Stages = nil
	if err := json.Unmarshal(saved.Info.Settings, &settings); err != nil {
		return fmt.Errorf("the checkpoint's settings: %w", err)
	}
	if err := t.config.checkResumes(&settings); err != nil {
		return err
	}
	if err := json.Unmarshal(saved.Trainer, &t.state); err != nil {
		return fmt.Errorf("the trainer's state: %w", err)
	}
	if t.state.League != nil {
		if err := t.state.League.wake(); err != nil {
			return err
		}
	}
	t.network = saved.Network
	return nil
}

func (t *trainer) restore(saved *checkpoints.Checkpoint) (err error) {
	if err := t.restoreState(saved); err != nil {
		return err
	}
	if t.learner, err = newLearner(t.config, t.network); err != nil {
		return err
	}
	t.learner.adam.Steps = t.state.OptimiserSteps
	return t.learner.adam.Load(saved.Optimiser)
}

// checkpoint returns the network as it is now, for playing.
func (t *trainer) checkpoint() (*checkpoints.Checkpoint, error) {
	c := checkpoints.New(t.spec, t.network)
	c.Info.Steps, c.Info.Seconds = t.state.Steps, t.state.Seconds
	var err error
	c.Info.Settings, err = json.Marshal(t.config)
	return c, err
}

// snapshot returns a checkpoint from which restore can go on.
func (t *trainer) snapshot() (*checkpoints.Checkpoint, error) {
	c, err := t.checkpoint()
	if err != nil {
		return nil, err
	}
	t.state.OptimiserSteps = t.learner.adam.Steps
	c.Optimiser = t.learner.adam.Tensors()
	c.Trainer, err = json.Marshal(t.state)
	return c, err
}
