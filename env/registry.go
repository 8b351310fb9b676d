package env

import (
	"maps"
	"slices"
	"sync"

	"github.com/dashgym/dashgym/internal/suggest"
)

// A Definition is all that trainers and evaluators know of a game. Only Name and New are required.
type Definition struct {
	Name    string
	Summary string
	New     func(Settings) (Game, error)

	Options  Options
	Training Settings // defaults for training only, such as a cut-off for idle episodes
	Stages   []Stage  // a curriculum, easiest first
	Trainer  string   // the text of a config file with the trainer's settings that suit this game

	OfficialSeeds []uint64  // the levels of the contest's final
	Standings     []float64 // every entry's total on them

	// Replay prepares to play a record again.
	Replay func(record []byte) (Playback, error)
}

// A Stage is one step of a curriculum.
type Stage struct {
	Name     string   `json:"name"`
	Settings Settings `json:"set,omitempty"`
	Levels   []string `json:"levels,omitempty"` // level files to play instead of generated levels

	// The learner moves on when the mean of Metric, "score" or one of the game's counters, reaches Promote,
	// or after MaxSteps in the stage if that is not 0. The last stage never ends.
	Metric   string  `json:"metric,omitempty"`
	Promote  float64 `json:"promote,omitempty"`
	MaxSteps int64   `json:"max_steps,omitempty"`
}

// A Playback plays a record again, a step at a time. It may also be a [Drawer].
type Playback interface {
	// Next plays one step and reports whether there was one to play.
	Next() bool
	// Result is a JSON-encodable summary of the state reached, worked out by the engine.
	Result() any
}

var registry = struct {
	sync.RWMutex
	games map[string]Definition
}{games: map[string]Definition{}}

// Register makes a game known by its name. It is meant for init functions, and panics if the name is taken.
func Register(game Definition) {
	registry.Lock()
	defer registry.Unlock()
	if _, taken := registry.games[game.Name]; taken || game.Name == "" || game.New == nil {
		panic("env: a game needs New and a name of its own: " + game.Name)
	}
	registry.games[game.Name] = game
}

// Lookup returns the registered game of that name.
func Lookup(name string) (Definition, error) {
	registry.RLock()
	game, ok := registry.games[name]
	registry.RUnlock()
	if !ok {
		return Definition{}, suggest.Unknown("game", name, Names())
	}
	return game, nil
}

// Names lists the registered games in alphabetical order.
func Names() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.games))
}
