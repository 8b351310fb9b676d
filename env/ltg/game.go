package ltg

import (
	"errors"
	"sync"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// Name is the game's name on the command line and in checkpoints.
const Name = "ltg"

// turnCost is taken from the shaped reward for each turn, so that a quick win is worth more than a slow one.
const turnCost = 0.0005

var (
	actionsOption  = env.Option{Name: "actions", Default: "macros", Choices: []string{"macros", "raw"}, Fixed: true, Help: "what a network picks from: macros or raw"}
	openingsOption = env.Option{Name: "openings", Default: "10", Max: 10, Whole: true, Help: "the most random moves that each side opens with; 0 turns them off"}
	preparedOption = env.Option{Name: "prepared", Default: "0", Max: 2, Whole: true, Help: "start with each side's slot 255 killed (1), and a sweep built too (2)"}
	cutOption      = env.Option{Name: "cut", Default: "0", Max: MaxTurns, Whole: true, Help: "cut an episode after this many turns; 0 never does"}
	options        = env.Options{actionsOption, openingsOption, preparedOption, cutOption, env.RewardOption}
)

func init() { env.Register(Definition()) }

// Definition describes the game to trainers and evaluators.
func Definition() env.Definition {
	return env.Definition{
		Name:     Name,
		Summary:  "Lambda: The Gathering (ICFP 2011): a duel of combinator programs, built a card at a time",
		New:      newGame,
		Options:  options,
		Training: env.Settings{"cut": "2000"},
		Stages: []env.Stage{
			{Name: "armed", Settings: env.Settings{"prepared": "2", "cut": "300"}, MaxSteps: 200_000},
			{Name: "breached", Settings: env.Settings{"prepared": "1", "cut": "400"}, MaxSteps: 200_000},
			{Name: "short", Settings: env.Settings{"cut": "600"}, MaxSteps: 400_000},
			{Name: "contest"},
		},
		Trainer: `{"envs": 128, "horizon": 64, "learning_rate": 0.001, "lambda": 0.8, "entropy": 0.03, "final_entropy": 0.003,
			"opponents": ["looper", "rush", "sniper", "idle", "random"], "self_share": 0.05, "past_share": 0.1,
			"validation_seeds": 100, "validate_every": 2000000}`,
		MaxSteps: 2*MaxTurns + 1,
		Replay:   replay,
	}
}

// A Game is a match as an [env.Game]. A seat acts when it is to move and has no macro under way, so a step may take
// several turns. Besides the network's actions it takes any from [Action], and [Forfeit].
type Game struct {
	settings  env.Settings
	spec      env.Spec
	raw       bool
	cut       int
	bareScore bool // is the reward

	state     State
	moves     []Move
	jobs      [2]Job
	lastMacro [2]int
	forfeited int // the seat, or None
	status    env.Status
}

// Forfeit is the action of a player that has broken the protocol.
const Forfeit = 2 * Moves

func newGame(settings env.Settings) (env.Game, error) {
	if err := options.Check(settings); err != nil {
		return nil, err
	}
	g := &Game{settings: settings, raw: actionsOption.Value(settings) == "raw"}
	g.state.reset()
	names := Macros()
	if g.raw {
		names = moveNames()
	}
	g.spec = layout.Spec(env.Spec{
		Name: Name, Seats: 2, MaxActive: maxActive, FeatureVersion: featureVersion,
		Counters: []string{"turns", "alive", "wipe_out"}, ActionNames: names,
	})
	return g, nil
}

var moveNames = sync.OnceValue(func() (names []string) {
	for n := range Moves {
		names = append(names, MoveNumbered(n).String())
	}
	return names
})

// State returns the state of the match, after the zombies of the player that is to move have run.
func (g *Game) State() *State { return &g.state }

// Moves returns all that have been played.
func (g *Game) Moves() []Move { return g.moves }

// Action returns the action that plays one move.
func Action(move Move) int { return Moves + move.number() }

// Spec implements [env.Game].
func (g *Game) Spec() env.Spec { return g.spec }

// Reset implements [env.Game].
func (g *Game) Reset(level env.Level) error {
	if level.Text != "" {
		return errors.New("ltg has no level files")
	}
	if err := (env.Definition{Options: options}).CheckLevel(g.settings, level); err != nil {
		return err
	}
	number := func(o env.Option) int { return int(o.Number(g.settings, level.Settings)) }
	g.state.reset()
	g.moves, g.jobs, g.lastMacro, g.forfeited, g.status, g.cut = g.moves[:0], [2]Job{}, [2]int{}, None, env.Running, 0
	random := hashrand.New(level.Seed)
	for range 2 * random.IntN(number(openingsOption)+1) {
		g.play(MoveNumbered(random.IntN(Moves)))
	}
	g.prepare(number(preparedOption))
	g.cut, g.bareScore = number(cutOption), env.RewardOption.Value(g.settings, level.Settings) == "score"
	return nil
}

// prepare has both sides play the start of an attack, so that a learner can begin near its reward.
func (g *Game) prepare(depth int) {
	breach := func(w *Workshop) Order { return w.Attack(lastSlot) }
	arm := func(w *Workshop) Order { return w.BuildSweep(Fitting(startVitality)) }
	for _, ordering := range [][]func(*Workshop) Order{nil, {breach, breach}, {breach, breach, arm}}[depth] {
		for seat := range g.jobs {
			if order := ordering(g.state.Survey(seat)); order != nil {
				g.jobs[seat] = order()
			}
		}
		for range 2 * max(len(g.jobs[0].Moves), len(g.jobs[1].Moves)) {
			move, ok := g.jobs[g.state.Mover()].Next()
			if !ok {
				move = Move{Left: true}
			}
			g.play(move)
		}
		g.jobs = [2]Job{}
	}
}

func (g *Game) play(move Move) {
	g.state.Play(move)
	g.moves = append(g.moves, move)
	if g.state.over() {
		g.status = env.Terminated
		return
	}
	if g.state.runZombies(); g.cut > 0 && g.state.Played >= 2*g.cut {
		g.status = env.Truncated
	}
}

// Acting implements [env.TurnTaker].
func (g *Game) Acting(seat int) bool { return g.status == env.Running && seat == g.state.Mover() }

// Observe implements [env.Game].
func (g *Game) Observe(seat int, features []env.Feature, legal []bool) []env.Feature {
	w := g.state.Survey(seat)
	for action := range legal {
		legal[action] = g.raw || macros[action].order(w) != nil
	}
	return g.describe(features[:0], seat, w)
}

// Step implements [env.Game]. A macro that cannot be done waits.
func (g *Game) Step(actions []int, rewards []float32) env.Status {
	lead, turn, seat, ended := g.lead(), g.state.Turn(), g.state.Mover(), g.status != env.Running
	switch action := actions[seat]; {
	case ended:
	case action == Forfeit:
		g.forfeited, g.status = seat, env.Terminated
	case g.raw || action >= len(macros):
		g.jobs[seat] = Job{}
		g.play(MoveNumbered(action % Moves))
	default:
		g.begin(seat, action)
	}
	for g.status == env.Running {
		move, ok := g.jobs[g.state.Mover()].Next()
		if !ok {
			break
		}
		g.play(move)
	}
	gain, cost := g.lead()-lead, turnCost*float32(g.state.Turn()-turn)
	if rewards[0], rewards[1] = gain-cost, -gain-cost; g.bareScore && !ended {
		rewards[0], rewards[1] = float32(g.Score(0)), float32(g.Score(1)) // which are 0 until the end
	}
	return g.status
}

func (g *Game) begin(seat, macro int) {
	w := g.state.Survey(seat)
	g.jobs[seat], g.lastMacro[seat] = Job{}, macro
	if order := macros[macro].order(w); order != nil {
		g.jobs[seat] = order()
	}
	move, ok := g.jobs[seat].Next()
	if !ok {
		g.jobs[seat] = w.Wait()
		move, _ = g.jobs[seat].Next()
	}
	g.play(move)
}

// lead is how far the first player is ahead, in living slots and, at the end, in points.
func (g *Game) lead() float32 {
	return float32(g.state.Sides[0].Alive-g.state.Sides[1].Alive)/Slots/2 + float32(g.Score(0)-g.Score(1))/6
}

// Score implements [env.Game].
func (g *Game) Score(seat int) float64 {
	switch {
	case g.status != env.Terminated || g.forfeited == seat:
		return 0
	case g.forfeited != None:
		return 6
	}
	return float64(g.state.points(seat))
}

// Count implements [env.Counter].
func (g *Game) Count(seat int, values []float64) {
	sides := &g.state.Sides
	values[0], values[1], values[2] = float64(g.state.Turn()), float64(sides[seat].Alive), float64(feature.Bit(sides[1-seat].Alive == 0))
}

// Cause implements [env.Explainer].
func (g *Game) Cause(seat int) string {
	switch mine, theirs := g.state.Sides[seat].Alive, g.state.Sides[1-seat].Alive; {
	case g.status != env.Terminated:
		return "cut off"
	case g.forfeited == seat:
		return "forfeited"
	case g.forfeited != None:
		return "the foe forfeited"
	case mine == theirs:
		return "tied"
	case mine == 0:
		return "wiped out"
	case theirs == 0:
		return "wiped out the foe"
	case mine < theirs:
		return "behind at the turn limit"
	}
	return "ahead at the turn limit"
}

// Draw implements [env.Drawer].
func (g *Game) Draw() env.Picture { return g.DrawFor(None) }

// DrawFor is Draw with the seat marked.
func (g *Game) DrawFor(seat int) env.Picture { return g.state.picture(g.moves, seat) }
