package train

import (
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/agents/search"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/chance"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/train/internal/replay"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

func init() {
	Register("alphazero", newAlphaZero)
	RegisterDefaults("alphazero", `{"envs": 512, "horizon": 16, "epochs": 1, "batch": 512, "lambda": 0.8,
		"optimiser": "soap", "learning_rate": 0.003, "weight_decay": 0.05, "beta2": 0.99, "max_grad_norm": 2,
		"entropy": 0, "final_entropy": 0, "value_weight": 1, "fatal_weight": 0,
		"self_share": 1, "past_share": 0, "pool": 1}`)
}

const (
	// rootNoise is the share of a search's first priors that is random.
	rootNoise = 0.25
	// exploration is less than in play, since a small search has few simulations to spare.
	exploration = 0.7
	// searchShare of the value's target is the search's own value. The rest is what came of the move.
	searchShare = 0.25
)

// alphaZero is AlphaZero (Silver et al., 2018). A tree search that the network guides plays the moves, and the network
// learns the search's improved policies and the results from a buffer of the latest decisions.
//
// A label is the search's policy. A sample's Value is the search's too, so its Return blends the later searches' values
// with the episode's result, by lambda.
type alphaZero struct {
	*replay.Buffer // is the state that is saved
	config         Config
}

func newAlphaZero(config Config, game env.Game) (Algorithm, error) {
	switch {
	case config.Memory > 0:
		return nil, errors.New("alphazero does not train networks with memory: use ppo")
	case min(config.Simulations, config.Buffer, config.Reuse) < 1:
		return nil, errors.New("alphazero needs simulations, buffer and reuse of at least 1")
	}
	if err := search.CheckTree(game); err != nil {
		return nil, fmt.Errorf("%w; so alphazero cannot train it", err)
	}
	spec, err := config.spec(game)
	if err != nil {
		return nil, err
	}
	buffer, err := replay.New(spec, game, config.Buffer)
	return &alphaZero{buffer, config}, err
}

func (a *alphaZero) Learn(update *Update) error {
	var searched []*Sample
	for _, s := range update.Samples {
		if s.Label != nil {
			s.Return -= searchShare * (s.Return - s.Value)
			searched = append(searched, s)
		}
	}
	a.Add(searched)
	random := hashrand.New(a.config.Seed, rollout.ForReplay, uint64(update.Steps))
	for range a.config.Reuse {
		if err := update.Descend(a.Draw(len(searched), random), crossEntropy); err != nil {
			return err
		}
	}
	update.Metrics.dropRatios()
	update.Metrics["buffer"] = float64(a.Len())
	return nil
}

func crossEntropy(s *Sample, p *Prediction) (loss float32) {
	for action, target := range s.Label {
		loss -= target * p.LogProbs[action]
		p.Gradient[action] += p.Probs[action] - target
	}
	return loss
}

func (a *alphaZero) NewLabeller(network *nn.Network) Labeller {
	guide := search.TreeConfig{Network: network, Gamma: a.config.Gamma, Exploration: exploration}
	return &selfPlay{config: &a.config, forest: search.Forest{TreeConfig: guide, Simulations: a.config.Simulations, Noise: rootNoise}}
}

// selfPlay puts a search's moves in place of the policy's. Every search starts with a new tree, so that a saved run
// has none to keep.
type selfPlay struct {
	config   *Config
	forest   search.Forest
	roots    []search.Root
	searched []Decision
}

func (p *selfPlay) Label(decisions []Decision) {
	p.roots, p.searched = p.roots[:0], p.searched[:0]
	for _, d := range decisions {
		if opening := hashrand.Uint64(p.config.Seed, rollout.ForOpening, d.Episode) % uint64(p.config.Openings+1); d.Step < int(opening) {
			d.Sample.Action = chance.Pick(d.Sample.Legal, d.Random)
			continue
		}
		d.Sample.Label = make([]float32, len(d.Probs))
		p.roots, p.searched = append(p.roots, search.Root{Game: d.Game, Seat: d.Seat, Seed: d.Random, Policy: d.Sample.Label}), append(p.searched, d)
	}
	p.forest.Search(p.roots)
	for i, d := range p.searched {
		d.Sample.Value, d.Sample.Action = p.roots[i].Value, nn.Sample(d.Sample.Label, hashrand.Float64(d.Random))
	}
}
