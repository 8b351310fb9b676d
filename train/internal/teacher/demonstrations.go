package teacher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/command"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// maxDemonstrated is the most actions, and bytes of levels, that a file of records may hold. All are kept in memory.
const maxDemonstrated = 100_000_000

// Demonstrations are recorded games of one seat, which training plays again.
type Demonstrations struct {
	Levels  []env.Level
	actions map[string][]int // by the level's name
}

// Read reads a file of records, and tries each one's level in the instance.
func Read(game env.Definition, instance env.Game, path string) (*Demonstrations, error) {
	d, size := &Demonstrations{actions: map[string][]int{}}, 0
	_, err := command.EachRecord(path, func(number int, record []byte) error {
		level, actions, err := demonstration(game, record)
		if err != nil {
			return err
		}
		if size += len(actions) + len(level.Text); size > maxDemonstrated {
			return fmt.Errorf("the records' moves and levels are over the limit of %d", maxDemonstrated)
		}
		level.Name = fmt.Sprint("record ", number)
		d.Levels, d.actions[level.Name] = append(d.Levels, level), actions
		return instance.Reset(level)
	})
	return d, err
}

func demonstration(game env.Definition, record []byte) (env.Level, []int, error) {
	if game.Replay == nil {
		return env.Level{}, nil, fmt.Errorf("%s keeps no records", game.Name)
	}
	playback, err := game.Replay(record)
	if err != nil {
		return env.Level{}, nil, err
	}
	demonstrator, ok := playback.(env.Demonstrator)
	if !ok {
		return env.Level{}, nil, fmt.Errorf("the records of %s do not hold a network's actions: use --teacher with a baseline or a checkpoint", game.Name)
	}
	level, actions := demonstrator.Demonstration()
	return level, actions, nil
}

// NewLabeller implements [Source].
func (d *Demonstrations) NewLabeller() rollout.Labeller {
	return &follower{script: func(level env.Level) ([]int, error) { return d.actions[level.Name], nil }}
}

// A bot cannot be handed a game in the middle. It plays each level by itself, and the learner then follows its record.
type bot func(env.Level) ([]int, error)

func (b bot) NewLabeller() rollout.Labeller { return &follower{script: b} }

func openBot(c contest.Contest, entrant contest.Entrant, options contest.Options) (Source, error) {
	if spec, err := c.Spec(options.Settings); err != nil || spec.Seats > 1 {
		return nil, errors.Join(err, fmt.Errorf("%s: a bot can teach only in a game with one seat: use a baseline or a checkpoint", entrant.Name))
	}
	contestant, err := c.Contestant(&entrant, nil, options, true)
	return bot(func(level env.Level) ([]int, error) {
		episode, err := contestant.Play(context.Background(), level)
		if err == nil && episode.Error != "" {
			err = errors.New(command.OneLine(episode.Error))
		}
		if err != nil {
			return nil, fmt.Errorf("%s failed, and such games teach nothing: %w", entrant.Name, err)
		}
		record, err := json.Marshal(episode.Record)
		if err != nil {
			return nil, err
		}
		_, actions, err := demonstration(c.Game, record)
		return actions, err
	}), err
}

// A follower plays each episode by its script. Where that ends, the learner plays on with no labels.
type follower struct {
	script  func(env.Level) ([]int, error)
	games   map[int]following
	warning string
}

type following struct {
	episode uint64
	actions []int
}

func (f *follower) Label(decisions []rollout.Decision) {
	for _, d := range decisions {
		actions := f.actionsOf(d)
		if d.Step >= len(actions) || actions[d.Step] >= len(d.Probs) {
			continue
		}
		// A move that is not legal is played all the same, or the rest of the script would not fit.
		if d.Sample.Action = actions[d.Step]; d.Sample.Legal[d.Sample.Action] {
			label(d, certain(d.Sample.Action, len(d.Probs)))
		}
	}
}

func (f *follower) actionsOf(d rollout.Decision) []int {
	if known, ok := f.games[d.Number]; ok && known.episode == d.Episode {
		return known.actions
	}
	actions, err := f.script(d.Level)
	if err != nil && f.warning == "" {
		f.warning = err.Error()
	}
	if len(actions) < len(d.Played) || !slices.Equal(actions[:len(d.Played)], d.Played) { // since a resume, it has played otherwise
		actions = nil
	}
	if f.games == nil {
		f.games = map[int]following{}
	}
	f.games[d.Number] = following{d.Episode, actions}
	return actions
}

// Warning is the first failure of the script.
func (f *follower) Warning() string { return f.warning }
