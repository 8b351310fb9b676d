package contest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/internal/usage"
)

// The clocks of a contest in real time.
const (
	Wall    = "wall"    // waits out every step
	Virtual = "virtual" // charges a player the time that it took, and skips the rest
)

// Options say how an agent is to play. The zero value is a policy that samples its moves, with no search and no clock.
type Options struct {
	Settings  env.Settings // the game's
	Likeliest bool         // play the most likely move instead of sampling one

	Search      bool            // plan ahead on copies of the game
	Strategy    string          // [Own] or [Learned]; the default is the game's own, if it has one
	Simulations int             // limits a tree search on each move, and picks it over a beam search
	Nodes       int64           // limits a search by nodes, which makes it repeatable
	Thinking    time.Duration   // limits a search on a level, or a timed bot; 0 means the default
	Stop        <-chan struct{} // ends a search when it is closed

	Clock       string        // [Wall], [Virtual], or "" for none
	StepTime    time.Duration // the time between steps on a clock; 0 means the contest's
	Interpreter string        // the program that runs a contest bot; "" means the default
}

// An Entrant is an agent or a bot that is ready to play.
type Entrant struct {
	Name   string
	Method string // such as "baseline" or "search with the network"
	// Bot takes a side in a match. It is nil for a contest bot that plays only in real time.
	Bot eval.Bot
	// Agent is nil for a contest bot.
	Agent agents.Agent
	// Checkpoint is nil for a baseline or a contest bot.
	Checkpoint *checkpoints.Checkpoint
}

// Open returns what a user names: a baseline, [checkpoints.PretrainedName], a checkpoint file, a run directory or a
// contest bot.
func (c Contest) Open(name string, options Options) (Entrant, error) {
	e := Entrant{Name: name}
	var err error
	if c.IsBot(name) {
		if e.Method = "bot"; options.Search {
			return e, usage.Errorf("%s is a bot, which plays in its own way: leave out --search", name)
		}
		if c.Bots.Open != nil {
			e.Bot, err = c.Bots.Open(name, options)
		}
		return e, err
	}
	if e.Agent, e.Method = agents.Baselines(c.Game.Name)[name], "baseline"; e.Agent == nil {
		if e.Checkpoint, err = c.OpenCheckpoint(name, options.Settings); err != nil {
			return e, err
		}
		e.Agent, e.Method = agents.Policy{Network: e.Checkpoint.Network, Likeliest: options.Likeliest}, "policy alone, sampled moves"
		if options.Likeliest {
			e.Method = "policy alone, likeliest moves"
		}
	}
	if options.Search {
		if e.Agent, e.Method, err = c.searcher(e.Checkpoint, e.Agent, options); err != nil {
			return e, err
		}
	}
	e.Bot = eval.Resident(e.Agent)
	return e, nil
}

// OpenAgent is [Contest.Open] for a use that needs an [agents.Agent], which a contest bot is not.
func (c Contest) OpenAgent(name string, options Options) (agents.Agent, error) {
	if c.IsBot(name) {
		return nil, usage.Errorf("%s is a contest bot, and a baseline or a checkpoint is needed here", name)
	}
	e, err := c.Open(name, options)
	return e.Agent, err
}

// OpenCheckpoint opens a checkpoint that can play the game with these settings.
func (c Contest) OpenCheckpoint(name string, settings env.Settings) (*checkpoints.Checkpoint, error) {
	spec, err := c.Spec(settings)
	if err != nil {
		return nil, err
	}
	baselines := agents.Baselines(c.Game.Name)
	if baselines[name] != nil {
		return nil, usage.Errorf("%s is a baseline, and a checkpoint is needed here", name)
	}
	if _, err := os.Stat(name); err != nil && name != checkpoints.PretrainedName && !strings.ContainsAny(name, `./\`) {
		names := append(slices.Sorted(maps.Keys(baselines)), checkpoints.PretrainedName)
		return nil, usage.Errorf("%w; a checkpoint file or a run directory would also do", suggest.Unknown("agent", name, names))
	}
	checkpoint, err := checkpoints.Open(name, c.Game.Name)
	if err != nil && name == checkpoints.PretrainedName {
		return nil, fmt.Errorf("%w: name another agent, such as a run directory that train has written", err)
	} else if err != nil {
		return nil, err
	}
	if err := checkpoint.Fits(spec); err != nil {
		if trained := c.training(checkpoint).Set; checkpoint.Info.Game == c.Game.Name && len(trained) > 0 {
			text, _ := json.Marshal(trained) // strings always can be
			err = fmt.Errorf("%w; give --set the settings that it was trained with: %s", err, text)
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return checkpoint, nil
}

// Contestant readies an entrant for [eval.Run]. With several sides, against takes all the others. A contest bot that
// plays in real time gets a virtual clock by default, since only a clock can end one that never answers.
func (c Contest) Contestant(e *Entrant, against eval.Bot, options Options, record bool) (eval.Contestant, error) {
	if e.Bot == nil {
		options.Clock = cmp.Or(options.Clock, Virtual)
	}
	switch {
	case options.Clock == "":
		return eval.Local{Game: c.Game, Settings: options.Settings, Bot: e.Bot, Against: against, Record: record}, nil
	case c.Realtime == nil:
		return nil, usage.Errorf("%s is not played in real time", c.Game.Name)
	}
	e.Method += ", " + options.Clock + " clock"
	return c.Realtime.Enter(*e, options)
}

// IsBot reports whether a name is that of a program in the contest's own form.
func (c Contest) IsBot(name string) bool {
	return c.Bots.Match != nil && agents.Baselines(c.Game.Name)[name] == nil && name != checkpoints.PretrainedName && c.Bots.Match(name)
}

// SettingsFor returns the settings, with those added that any contest bot among the names needs.
func (c Contest) SettingsFor(settings env.Settings, names ...string) (env.Settings, error) {
	if !slices.ContainsFunc(names, c.IsBot) {
		return settings, nil
	}
	settings = c.Bots.Settings.With(settings)
	for _, key := range slices.Sorted(maps.Keys(c.Bots.Settings)) {
		if needed := c.Bots.Settings[key]; settings[key] != needed {
			return nil, usage.Errorf("with a contest bot in the game, %s has to be %s", key, needed)
		}
	}
	return settings, nil
}

// Opponent names the agent that training validates against by default.
func (c Contest) Opponent() string { return append(c.training(nil).Opponents, "random")[0] }

// trainingSettings are the few of a run's settings that matter when its agent plays.
type trainingSettings struct {
	Set       env.Settings
	Algo      string
	Gamma     float64
	Opponents []string
}

// defaultGamma is the trainer's default discount.
const defaultGamma = 0.99

// training returns the settings of the run that made a checkpoint. Where there is no checkpoint, or it was made
// elsewhere and does not tell, they are the game's defaults.
func (c Contest) training(checkpoint *checkpoints.Checkpoint) trainingSettings {
	t := trainingSettings{Gamma: defaultGamma}
	_ = json.Unmarshal([]byte(c.Game.Trainer), &t) // it may be empty, and the trainer reports one that is malformed
	if checkpoint != nil {
		_ = json.Unmarshal(checkpoint.Info.Settings, &t)
	}
	return t
}

// IsProgram is a [Bots.Match] for contests whose bots are executables. It reports whether a name is that of an
// executable file, and not of a checkpoint.
func IsProgram(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || strings.HasSuffix(name, ".safetensors") {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 9)
	if _, err := file.Read(head); err == nil && string(head[6:]) == "\x00\x00{" { // how a checkpoint's header starts
		return false
	}
	return info.Mode()&0o111 != 0 || strings.HasSuffix(name, ".exe") || string(head[:2]) == "#!"
}
