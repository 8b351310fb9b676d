package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/internal/textfile"
)

// runVersion is the version of a run directory's layout and of its config.json.
const runVersion = 2

const maxConfigBytes = 1 << 20

// Config holds every setting of a run. The json tag is a setting's key in a config file and, with hyphens, its flag.
// Settings tagged resume:"may change" can be given anew when a run is resumed. Those tagged since:"2" are zero in a
// config of version 1, which makes it train as it did when it was written.
type Config struct {
	Version int          `json:"version"`
	Game    string       `json:"game"`
	Set     env.Settings `json:"set,omitempty"`

	Seed    uint64  `json:"seed" help:"fixes the first weights, the levels and every random choice"`
	Steps   int64   `json:"steps" range:"0,1e15" resume:"may change" help:"stop after this many decisions since the run began"`
	Minutes float64 `json:"minutes" range:"0,1e7" resume:"may change" help:"stop after this much training since the run began"`
	Workers int     `json:"workers" range:"1,256" resume:"may change" help:"threads"`
	From    string  `json:"from" help:"start from this agent's weights and layers, with gentler defaults"`
	Algo    string  `json:"algo" help:"ppo, alphazero, imitate, expert (which learns less than ppo or imitate in the same time), or an algorithm that the program has registered"`

	Hidden  []int    `json:"hidden" help:"the widths of the hidden layers, each a multiple of 16"`
	Inputs  []string `json:"inputs,omitempty" since:"2" help:"what the network sees, among features, values and grid (default the game's own choice)"`
	Memory  int      `json:"memory" since:"2" range:"0,4096" help:"the width of a recurrent layer, a multiple of 16; 0 for none"`
	Network string   `json:"network" since:"2" help:"a network that the program has registered, in place of the built-in one"`

	Envs              int     `json:"envs" range:"1,65536" help:"games played side by side"`
	Horizon           int     `json:"horizon" range:"1,65536" help:"decisions in each game between updates"`
	Epochs            int     `json:"epochs" range:"1,100" help:"passes over those steps in an update"`
	Batch             int     `json:"batch" range:"1,1e7" help:"samples in one step of the optimiser"`
	LearningRate      float64 `json:"learning_rate" range:"0,1" help:"the optimiser's rate at the start"`
	FinalLearningRate float64 `json:"final_learning_rate" range:"0,1" help:"the optimiser's rate at the end"`
	Entropy           float64 `json:"entropy" range:"0,10" help:"the weight of the entropy bonus at the start"`
	FinalEntropy      float64 `json:"final_entropy" range:"0,10" help:"the weight of the entropy bonus at the end"`
	EntropyFloor      float64 `json:"entropy_floor" since:"2" range:"0,1" help:"raise the bonus to keep this share of a uniform policy's entropy at the start, falling to 0"`
	Gamma             float64 `json:"gamma" range:"0,1" help:"the discount"`
	Lambda            float64 `json:"lambda" range:"0,1" help:"GAE's lambda"`
	Clip              float64 `json:"clip" range:"0.001,10" help:"how far PPO lets a probability ratio move from 1"`
	ValueWeight       float64 `json:"value_weight" range:"0,1000" help:"the weight of the value loss"`
	MaxGradNorm       float64 `json:"max_grad_norm" range:"1e-6,1e6" help:"longer gradients are shortened to this"`
	Optimiser         string  `json:"optimiser" since:"2" help:"adam, or soap, which is Adam in the eigenbasis of the gradients"`
	WeightDecay       float64 `json:"weight_decay" since:"2" range:"0,10" help:"times the learning rate, the share of each weight that a step takes away"`
	Beta2             float64 `json:"beta2" since:"2" range:"0,0.999999" help:"what the optimiser's mean of the squared gradients keeps at each step, from 0.9 up"`
	NormaliseValue    bool    `json:"normalise_value" since:"2" help:"scale the value's targets by their running mean and deviation, so that rewards may have any size"`
	FatalWeight       float64 `json:"fatal_weight" since:"2" range:"0,100" help:"the weight of the loss against fatal moves, which are found on copies of the game"`
	FatalDepth        int     `json:"fatal_depth" since:"2" range:"0,4" help:"the steps after a move within which an ending is blamed on it"`
	FatalMargin       float64 `json:"fatal_margin" since:"2" range:"0,20" help:"that loss pushes the log odds of a fatal move down to about minus this"`

	LabelShare       float64 `json:"label_share" range:"0.0001,1" help:"expert: the share of states from which the search runs"`
	LabelTemperature float64 `json:"label_temperature" range:"1e-6,1e6" help:"expert: the gain, in deviations of the advantages, that doubles an action's probability"`
	SearchWidth      int     `json:"search_width" range:"1,1024" help:"expert: states that the search keeps at each depth"`
	SearchDepth      int     `json:"search_depth" range:"1,1000" help:"expert: steps that the search looks ahead"`

	Simulations int `json:"simulations" since:"2" range:"0,100000" help:"alphazero: the search's budget for each move"`
	Openings    int `json:"openings" since:"2" range:"0,100000" help:"alphazero: the most steps at the start of an episode that are played at random"`
	Buffer      int `json:"buffer" since:"2" range:"0,1e7" help:"alphazero: how many of the latest decisions are learned from"`
	Reuse       int `json:"reuse" since:"2" range:"0,1000" help:"alphazero: how many times a decision is drawn from the buffer, on average"`

	Teacher        string  `json:"teacher,omitempty" since:"2" help:"imitate: the baseline, checkpoint or bot to learn from"`
	TeacherShare   float64 `json:"teacher_share" since:"2" range:"0,1" help:"imitate: the share of episodes that the teacher plays; in the others it labels the learner's states"`
	Search         bool    `json:"search,omitempty" since:"2" help:"imitate: the teacher searches"`
	Strategy       string  `json:"strategy,omitempty" since:"2" help:"imitate: that search's strategy, own or learned"`
	Nodes          int64   `json:"nodes" since:"2" range:"0,1e10" help:"imitate: that search's budget, each time that it takes over"`
	Demonstrations string  `json:"demonstrations,omitempty" since:"2" help:"imitate: a file of records to learn from, in place of a teacher"`

	Curriculum   string      `json:"curriculum" help:"none, stages, learnability, ranges or replay (default stages, if the game has any)"`
	Stages       []env.Stage `json:"stages,omitempty"`
	StageMix     float64     `json:"stage_mix" range:"0,0.9" help:"stages: the share of episodes from earlier stages"`
	StageWindow  int         `json:"stage_window" range:"1,100000" help:"stages: the episodes on which promotion is judged"`
	ReplayShare  float64     `json:"replay_share" range:"0,0.99" help:"replay: the share of episodes on levels seen before"`
	ReplayLevels int         `json:"replay_levels" range:"1,100000" help:"replay: how many levels are remembered"`

	Ranges        env.Settings `json:"ranges,omitempty" since:"2"`
	RangeShare    float64      `json:"range_share" since:"2" range:"0,1" help:"ranges, learnability: the share of episodes whose settings come from the ranges"`
	SuccessMetric string       `json:"success_metric,omitempty" since:"2" help:"learnability: the counter by which an episode is judged (default the score)"`
	Success       float64      `json:"success" since:"2" range:"-1e30,1e30" help:"learnability: an episode is a success if it reaches this"`

	Opponents    []string `json:"opponents" help:"league: baselines and checkpoints to meet; validation is against the first"`
	SelfShare    float64  `json:"self_share" range:"0,1" help:"league: the share of episodes in which the learner takes every seat"`
	PastShare    float64  `json:"past_share" range:"0,1" help:"league: the share against past selves; the rest are against the opponents"`
	LearnerShare float64  `json:"learner_share" range:"0,1" help:"league: the share of the sides that the learner takes against others"`
	FreezeEvery  int64    `json:"freeze_every" range:"1,1e15" help:"league: steps between additions to the pool of past selves"`
	Pool         int      `json:"pool" range:"1,32" help:"league: how many past selves are kept"`

	Magnet       float64 `json:"magnet" since:"2" range:"0,100" help:"self-play: the weight of the pull towards a slowly moving copy of the policy"`
	MagnetLag    int64   `json:"magnet_lag" since:"2" range:"0,1e15" help:"self-play: the steps by which that copy trails the learner"`
	Barrier      float64 `json:"barrier" since:"2" range:"0,10" help:"self-play: the weight, at the start, of the loss that keeps every legal action in use"`
	FinalBarrier float64 `json:"final_barrier" since:"2" range:"0,10" help:"self-play: that weight at the end"`
	Average      float64 `json:"average" since:"2" range:"0,1" help:"validate and keep the mean of the weights over this last share of the run"`

	ExploiterSteps  int64   `json:"exploiter_steps" since:"2" range:"0,1e15" help:"league: train best replies to the learner for this many steps each, and add them to its opponents"`
	ExploiterEffort float64 `json:"exploiter_effort" since:"2" range:"0,16" help:"league: the steps that exploiters make for each of the learner's"`
	ExploiterShare  float64 `json:"exploiter_share" since:"2" range:"0,1" help:"league: the share of episodes against exploiters; the other shares divide the rest"`
	ExploiterFresh  bool    `json:"exploiter_fresh" since:"2" help:"league: start each exploiter from random weights, and not from the learner's"`

	ValidateEvery   int64   `json:"validate_every" range:"0,1e15" resume:"may change" help:"steps between validations; with 0, twenty times in the run, on as many levels as there is time for"`
	ValidationSeeds int     `json:"validation_seeds" range:"1,100000" help:"levels played in a validation"`
	Keep            int     `json:"keep" range:"0,1000" resume:"may change" help:"earlier checkpoints to keep"`
	SaveSeconds     float64 `json:"save_seconds" range:"0,86400" resume:"may change" help:"time between saves of the latest checkpoint"`
}

// DefaultConfig returns the settings of a five-minute run on all cores. It panics if the game's own are malformed.
func DefaultConfig(game env.Definition) Config { return DefaultConfigFor(game, "") }

// DefaultConfigFor is [DefaultConfig] for an algorithm, or for the game's own if that is "". The game's settings
// override those from [RegisterDefaults] if they were chosen for that algorithm, and otherwise yield to them.
func DefaultConfigFor(game env.Definition, algo string) Config {
	own := layered(game, game.Trainer).Algo
	if algo == "" || algo == own {
		return layered(game, defaultsOf(own), game.Trainer)
	}
	c := layered(game, game.Trainer, defaultsOf(algo))
	c.Algo = algo
	return c
}

// layered lays the texts of config files over the general defaults.
func layered(game env.Definition, texts ...string) Config {
	curriculum := "none"
	if len(game.Stages) > 0 {
		curriculum = "stages"
	}
	c := Config{
		Version: runVersion, Game: game.Name, Set: env.Settings{},
		Seed: 1, Minutes: 5, Workers: min(runtime.GOMAXPROCS(0), 256), Algo: "ppo", Hidden: []int{128, 64},
		Envs: 256, Horizon: 32, Epochs: 1, Batch: 1024,
		LearningRate: 0.002, Entropy: 0.02, FinalEntropy: 0.004,
		Gamma: 0.99, Lambda: 0.9, Clip: 0.2, ValueWeight: 0.5, MaxGradNorm: 0.5,
		Optimiser: "adam", Beta2: 0.999, NormaliseValue: true, FatalDepth: 2, FatalMargin: 5,
		LabelShare: 0.5, LabelTemperature: 4, SearchWidth: 2, SearchDepth: 3,
		Simulations: 32, Openings: 4, Buffer: 300_000, Reuse: 8,
		TeacherShare: 0.5, Nodes: 200_000, RangeShare: 0.9, Success: 1,
		Curriculum: curriculum, Stages: game.Stages, StageMix: 0.15, StageWindow: 200, ReplayShare: 0.5, ReplayLevels: 2000,
		Opponents: []string{}, SelfShare: 0.5, PastShare: 0.25, LearnerShare: 0.5, FreezeEvery: 1_000_000, Pool: 8,
		MagnetLag: 500_000, ExploiterEffort: 0.5, ExploiterShare: 0.2,
		ValidationSeeds: 100, Keep: 8, SaveSeconds: 15,
	}
	if game.HiddenInformation {
		texts = append([]string{hiddenDefaults}, texts...)
	}
	for _, text := range texts {
		if text == "" {
			continue
		}
		if err := c.parse([]byte(text), "."); err != nil {
			panic(fmt.Sprintf("train: Trainer in the definition of %s, or the defaults of its algorithm: %v", game.Name, err))
		}
	}
	return c
}

// FineTuningConfig returns the defaults for a run that starts from a trained agent, which those of [DefaultConfig]
// would set back a long way.
func FineTuningConfig(game env.Definition) Config { return DefaultConfig(game).FineTuning() }

// FineTuning returns the settings made as gentle as [FineTuningConfig] makes the defaults.
func (c Config) FineTuning() Config {
	c.Curriculum, c.Batch, c.LearningRate, c.Entropy = "none", 4096, 0.0003, c.FinalEntropy
	return c
}

// Read lays the keys of a JSON config file over the settings. The paths of its level files are relative to it.
func (c *Config) Read(path string) error {
	text, err := textfile.Read(path, maxConfigBytes)
	if err != nil {
		return err
	}
	if err := c.parse(text, filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *Config) parse(text []byte, dir string) error {
	var given map[string]json.RawMessage
	if err := textfile.UnmarshalUpTo(runVersion, text, &given); err != nil {
		return err
	}
	if err := checkKeys[Config](given); err != nil {
		return err
	}
	if string(given["version"]) == "1" {
		c.dropLaterSettings()
	}
	if _, ok := given["steps"]; ok {
		c.Minutes = 0
	} else if _, ok := given["minutes"]; ok {
		c.Steps = 0
	}
	if _, ok := given["ranges"]; ok {
		c.Ranges = nil // they replace the game's
	}
	stages, hasStages := given["stages"]
	if hasStages {
		c.Stages = nil // or the file's stages would be laid over the game's, field by field
		if _, ok := given["curriculum"]; !ok {
			c.Curriculum = "stages"
		}
	}
	c.Hidden, c.Inputs, c.Opponents = slices.Clone(c.Hidden), slices.Clone(c.Inputs), slices.Clone(c.Opponents)
	if err := textfile.Unmarshal(text, c); err != nil || !hasStages {
		return err
	}
	return c.finishStages(stages, dir)
}

func (c *Config) finishStages(text []byte, dir string) error {
	var given []map[string]json.RawMessage
	if err := json.Unmarshal(text, &given); err != nil {
		return errors.New(`"stages": want a list of objects`)
	}
	for i, stage := range c.Stages {
		if err := checkKeys[env.Stage](given[i]); err != nil {
			return fmt.Errorf("stage %d: %w", i+1, err)
		}
		for j, path := range stage.Levels {
			if !filepath.IsAbs(path) {
				path = filepath.Join(dir, path)
			}
			var err error
			if stage.Levels[j], err = filepath.Abs(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkKeys returns an error if a key is not one of T's.
func checkKeys[T any](given map[string]json.RawMessage) error {
	var known []string
	for field := range reflect.TypeFor[T]().Fields() {
		known = append(known, keyOf(field))
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, key) {
			return suggest.Unknown("key", key, known)
		}
		if string(given[key]) == "null" {
			return fmt.Errorf("%q is null: give it a value, or leave it out", key)
		}
	}
	return nil
}

func keyOf(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return key
}
