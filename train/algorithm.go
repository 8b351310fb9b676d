package train

import (
	"maps"
	"slices"
	"sync"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// An Algorithm turns the learner's games into changes of its network. The trainer does all the rest: it plays the
// games, estimates the advantages, runs the curriculum and the league, validates, logs and saves.
//
// An algorithm that keeps state between updates should be an [encoding.BinaryMarshaler] and an
// [encoding.BinaryUnmarshaler]. That state is then saved with the run.
type Algorithm interface {
	// Learn is called once for each rollout. It usually ends by calling [Update.Descend].
	Learn(update *Update) error
}

// A Teacher is an [Algorithm] that needs to see the games as they are played, for instance to search from their states.
type Teacher interface {
	// NewLabeller returns a labeller for one goroutine. The network is the learner's, and changes between rollouts.
	NewLabeller(network *nn.Network) Labeller
}

type (
	// A Sample is one decision of the learner. It embeds the [env.Observation], and has the Action that was chosen
	// with its LogProb, the network's Value, the Reward, the Advantage and the Return (the value's target).
	Sample = rollout.Sample
	// A Decision is a Sample as it is being made, with the Game, the Seat, the policy's Probs and the episode's Step.
	Decision = rollout.Decision
	// A Labeller is given batches of decisions before they are played. It may set each sample's Label, Action and Value.
	Labeller = rollout.Labeller
)

var algorithms = struct {
	sync.RWMutex
	byName   map[string]func(Config, env.Game) (Algorithm, error)
	defaults map[string]string
}{byName: map[string]func(Config, env.Game) (Algorithm, error){}, defaults: map[string]string{}}

// Register makes an algorithm known to [Config.Algo] and the --algo flag. It is meant for init functions, and panics
// if the name is taken. build is given the run's settings and an instance of its game, and returns an error if it
// cannot train that game. It is also called to check settings, so it should be cheap.
func Register(name string, build func(config Config, game env.Game) (Algorithm, error)) {
	algorithms.Lock()
	defer algorithms.Unlock()
	if algorithms.byName[name] != nil || name == "" || build == nil {
		panic("train: an algorithm needs a function and a name of its own: " + name)
	}
	algorithms.byName[name] = build
}

// RegisterDefaults gives an algorithm defaults of its own, as the text of a config file. [DefaultConfigFor] says where
// they stand among the others. It is meant for init functions.
func RegisterDefaults(algo, config string) {
	algorithms.Lock()
	defer algorithms.Unlock()
	algorithms.defaults[algo] = config
}

func defaultsOf(algo string) string {
	algorithms.RLock()
	defer algorithms.RUnlock()
	return algorithms.defaults[algo]
}

func newAlgorithm(config Config, game env.Game) (Algorithm, error) {
	algorithms.RLock()
	build, names := algorithms.byName[config.Algo], slices.Sorted(maps.Keys(algorithms.byName))
	algorithms.RUnlock()
	if build == nil {
		return nil, suggest.Unknown("algo", config.Algo, names)
	}
	return build(config, game)
}
