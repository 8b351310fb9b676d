package jsdash

import (
	"math"

	"github.com/dashgym/dashgym/env"
)

// Game is JSDash behind the contract of package env. It has one seat, and its actions are the values of [Move].
type Game struct {
	world    World
	settings env.Settings
	level    env.Level
	shaping  rewardShaping
	patience int

	workspace *workspace // made on first use, so that copies made for a search stay small
}

// workspace is the memory that Reset and Observe need between them.
type workspace struct {
	generator generator
	observer  observer
}

type rewardShaping struct{ kill, death, haste float64 }

// rewardScale brings a game's rewards to a size that suits a value head.
const rewardScale = 100

// New returns a game with the given settings.
func New(settings env.Settings) (*Game, error) {
	if err := options.Check(settings); err != nil {
		return nil, err
	}
	return &Game{settings: settings}, nil
}

// World returns the cave in play.
func (g *Game) World() *World { return &g.world }

// Spec implements [env.Game].
func (g *Game) Spec() env.Spec {
	return env.Spec{
		Name: Name, Seats: 1, Actions: Moves,
		Features: featureCount, MaxActive: maxActive, FeatureVersion: featureVersion,
		Counters: []string{"diamonds_collected", "butterflies_killed", "longest_streak", "died"},
	}
}

// Reset implements [env.Game]. A level's text is a cave file.
func (g *Game) Reset(level env.Level) error {
	if err := options.Check(level.Settings); err != nil {
		return err
	}
	number := func(o env.Option) float64 { return o.Number(g.settings, level.Settings) }
	g.level, g.patience = level, int(number(patienceOption))
	g.shaping = rewardShaping{number(killOption), number(deathOption), number(hasteOption)}
	frames := int(number(framesOption))
	if level.Text == "" {
		return g.work().generator.generate(&g.world, level.Seed, recipeOf(g.settings, level.Settings), frames)
	}
	world, err := ParseCave(level.Text, frames)
	if err == nil {
		g.world = *world
	}
	return err
}

func (g *Game) work() *workspace {
	if g.workspace == nil {
		g.workspace = new(workspace)
	}
	return g.workspace
}

// Observe implements [env.Game]. Moves into something that cannot be entered or pushed are not legal.
func (g *Game) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	for m := range Move(Moves) {
		legal[m] = g.world.CanMove(m)
	}
	return g.work().observer.observe(&g.world, features[:0])
}

// Step implements [env.Game]. The episode ends as soon as the score cannot change.
func (g *Game) Step(actions []int, rewards []float32) env.Status {
	w := &g.world
	before := w.Tally
	w.Step(Move(min(uint(actions[0]), uint(Stay))))
	rewards[0] = float32(g.reward(before) / rewardScale)
	switch {
	case w.Decided():
		return env.Terminated
	case g.patience > 0 && w.idleFrames() >= g.patience:
		return env.Truncated
	}
	return env.Running
}

func (g *Game) reward(before Tally) float64 {
	w := &g.world
	reward := g.shaping.kill * float64(w.ButterfliesKilled-before.ButterfliesKilled)
	switch {
	case w.DiamondsCollected == before.DiamondsCollected:
	case w.hunting() && g.shaping.haste > 0:
		reward -= g.shaping.haste
	default:
		// The bonus at primes, spread evenly: near n, one length in ln n is prime and pays n.
		n := float64(w.Streak)
		reward += 1 + n/math.Log(n+2)
	}
	if g.died() {
		reward -= g.shaping.death
	}
	return reward
}

func (g *Game) died() bool { return !g.world.Alive && g.world.FramesLeft > 0 }

// Score implements [env.Game].
func (g *Game) Score(int) float64 { return float64(g.world.Score) }

// Count implements [env.Counter].
func (g *Game) Count(_ int, values []float64) {
	w := &g.world
	values[0], values[1] = float64(w.DiamondsCollected), float64(w.ButterfliesKilled)
	values[2], values[3] = float64(w.LongestStreak), 0
	if g.died() {
		values[3] = 1
	}
}

// CopyTo implements [env.Copier]. The game has no chance, and what the screen hides follows from earlier screens.
func (g *Game) CopyTo(dst env.Game) env.Game {
	twin, ok := dst.(*Game)
	if !ok {
		twin = new(Game)
	}
	twin.world.CopyFrom(&g.world)
	twin.settings, twin.level, twin.shaping, twin.patience = g.settings, g.level, g.shaping, g.patience
	return twin
}

// Key implements [env.Copier]: states with the player in the same place count as alike.
func (g *Game) Key() uint64 { return uint64(g.world.Player) }

// Grid implements [env.Gridder]. The codes are the values of [Cell].
func (g *Game) Grid(_ int, cells []uint8) ([]uint8, int) {
	return append(cells[:0], g.world.codes()...), g.world.Width
}

// Draw implements [env.Drawer].
func (g *Game) Draw() env.Picture { return g.world.Picture(DefaultFPS) }

// Record implements [env.Recorder] with a contest [Log].
func (g *Game) Record(actions [][]int) any {
	log, _, err := NewLog(g.level, g.settings)
	if err != nil {
		panic(err) // Reset has accepted this level already
	}
	commands := make([]byte, 0, len(actions)+1)
	for _, step := range actions {
		commands = append(commands, Move(min(uint(step[0]), uint(Stay))).Command())
	}
	outcome := OutcomeGameOver
	if g.world.Alive {
		commands, outcome = append(commands, 'q'), OutcomeQuit
	}
	log.Controller = "script"
	log.Finish(&g.world, string(commands), outcome)
	return log
}
