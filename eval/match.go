package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/env"
)

// A Bot is anything that can take a side in a match: an agent, or someone else's program behind a contest's protocol.
// Several matches may start it at once.
type Bot interface {
	// Start seats the bot for one episode of a game that has just been reset. With teams, seat is the team's first.
	Start(ctx context.Context, game env.Game, seat int) Guest
}

// A Guest is a [Bot] in one episode. One that has failed goes on giving the actions that the rules lay down for that.
type Guest interface {
	Act(seat int) int
	// Watch is called after every step, with the actions of all seats.
	Watch(actions []int)
	// Leave frees what the guest holds, and says why it failed, if it did.
	Leave() error
}

// Resident makes a [Bot] of an agent that plays in this process.
func Resident(agent agents.Agent) Bot { return resident{Agent: agent} }

type resident struct {
	agents.Agent
	first   int
	players []agents.Player
}

func (r resident) Start(_ context.Context, game env.Game, seat int) Guest {
	r.first = seat
	for i := range game.Spec().TeamSize() {
		r.players = append(r.players, r.Join(game, seat+i))
	}
	return &r
}

func (r *resident) Act(seat int) int { return r.players[seat-r.first].Act() }
func (*resident) Watch([]int)        {}
func (*resident) Leave() error       { return nil }

// A Match is how a level is played by several sides.
type Match struct {
	Game     env.Definition
	Settings env.Settings
	Record   bool
	// Show, if set, sees the game before the first step and after each. An error ends the match.
	Show func(game env.Game) error
}

// An Outcome is how a match ended.
type Outcome struct {
	Game     env.Game
	Scores   []float64 // by side
	Failures []error   // by side
	Steps    int
	Record   any
}

// Play plays a level to its end. seating says which bot takes each of the level's sides.
func (m Match) Play(ctx context.Context, level env.Level, seating func(side, sides int) Bot) (*Outcome, error) {
	game, err := m.Game.New(m.Settings)
	if err != nil {
		return nil, err
	}
	recorder, canRecord := game.(env.Recorder)
	if m.Record && !canRecord {
		return nil, fmt.Errorf("%s keeps no records", m.Game.Name)
	}
	if err := game.Reset(level); err != nil {
		return nil, err
	}
	size := game.Spec().TeamSize()
	guests := make([]Guest, env.Teams(game))
	for side := range guests {
		guests[side] = seating(side, len(guests)).Start(ctx, game, side*size)
	}
	o := &Outcome{Game: game}
	history, err := m.run(ctx, o, guests)
	for side, guest := range guests {
		o.Scores, o.Failures = append(o.Scores, game.Score(side*size)), append(o.Failures, guest.Leave())
	}
	if m.Record && err == nil {
		o.Record = recorder.Record(history)
	}
	return o, err
}

func (m Match) run(ctx context.Context, o *Outcome, guests []Guest) (history [][]int, err error) {
	spec := o.Game.Spec()
	actions, rewards := make([]int, spec.Seats), make([]float32, spec.Seats)
	for status := env.Running; ; o.Steps++ {
		if m.Show != nil {
			err = m.Show(o.Game)
		}
		if err != nil || status != env.Running {
			return history, err
		}
		clear(actions)
		for seat := range len(guests) * spec.TeamSize() {
			if env.Acting(o.Game, seat) {
				actions[seat] = guests[seat/spec.TeamSize()].Act(seat)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if m.Record {
			history = append(history, slices.Clone(actions))
		}
		status = o.Game.Step(actions, rewards)
		for _, guest := range guests {
			guest.Watch(actions)
		}
	}
}

// Win is what a score is worth against another: 1 if higher, and a half if equal.
func Win(score, other float64) float64 {
	switch {
	case score > other:
		return 1
	case score < other:
		return 0
	}
	return 0.5
}
