package lifter

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

// A Game is a mine as an [env.Game], whose actions are the commands. The shaped reward follows the score, with something
// for opening a higher-order rock, which pays only later.
type Game struct {
	settings  env.Settings
	window    int // the side of the grid that a network sees
	patience  int
	bareScore bool   // is the reward
	frame     [2]int // the width and height of Grid
	text      string

	mine     Mine
	last     Command
	lastFind int // the turn of the last lambda
}

const (
	rewardScale = 100
	openingGain = 25
)

// Mine returns the state of the game.
func (g *Game) Mine() *Mine { return &g.mine }

// Map returns the text of the level's map file.
func (g *Game) Map() string { return g.text }

// Reset implements [env.Game].
func (g *Game) Reset(level env.Level) error {
	if err := (env.Definition{Options: options}).CheckLevel(g.settings, level); err != nil {
		return err
	}
	number := func(o env.Option) float64 { return o.Number(g.settings, level.Settings) }
	text, frame := level.Text, [2]int{}
	if text == "" {
		frame = [2]int{int(number(widthOption)), int(number(heightOption))}
		text = recipe{
			frame[0], frame[1], number(leastOption), number(rocksOption), number(lambdasOption), number(wallsOption), number(spaceOption),
			number(floodingOption), number(trampolinesOption), number(beardsOption), number(higherRocksOption),
		}.generate(level.Seed)
	}
	mine, err := Parse(text)
	if err == nil {
		*g = Game{
			settings: g.settings, window: g.window, patience: int(number(patienceOption)), frame: frame, text: text, mine: *mine, last: Wait,
			bareScore: env.RewardOption.Value(g.settings, level.Settings) == "score",
		}
	}
	return err
}

// Shape implements [env.Shaper].
func (g *Game) Shape(settings env.Settings) {
	g.bareScore = env.RewardOption.Value(settings) == "score"
}

// Step implements [env.Game].
func (g *Game) Step(actions []int, rewards []float32) env.Status {
	m := &g.mine
	score, opened, collected := m.Score(), m.Opened, m.Collected
	if g.last = Wait; uint(actions[0]) < uint(commandCount) {
		g.last = Command(actions[0])
	}
	m.Step(g.last)
	if rewards[0] = float32(m.Score() - score); !g.bareScore {
		rewards[0] = (rewards[0] + float32(openingGain*(m.Opened-opened))) / rewardScale
	}
	if m.Collected > collected {
		g.lastFind = m.Turn
	}
	switch {
	case m.Outcome != Playing:
		return env.Terminated
	case g.patience > 0 && m.Turn-g.lastFind >= g.patience:
		return env.Truncated
	}
	return env.Running
}

// Score implements [env.Game].
func (g *Game) Score(int) float64 { return float64(g.mine.Score()) }

// CopyTo implements [env.Copier].
func (g *Game) CopyTo(dst env.Game) env.Game {
	twin, _ := dst.(*Game)
	if twin == nil {
		twin = new(Game)
	}
	twin.settings, twin.patience, twin.frame, twin.text, twin.last, twin.lastFind = g.settings, g.patience, g.frame, g.text, g.last, g.lastFind
	twin.window, twin.bareScore = g.window, g.bareScore
	twin.mine.CopyFrom(&g.mine)
	return twin
}

// Key implements [env.Copier].
func (g *Game) Key() uint64 { return uint64(g.mine.Robot) ^ g.mine.Obstacles<<24 }

// Count implements [env.Counter].
func (g *Game) Count(_ int, values []float64) {
	m := &g.mine
	values[0], values[1] = float64(feature.Bit(m.Outcome == Won)), float64(feature.Bit(m.Outcome == Dead))
	values[2] = float64(m.Collected) / float64(max(1, m.Total))
}

// Cause implements [env.Explainer].
func (g *Game) Cause(int) string {
	switch m := &g.mine; {
	case m.Outcome == Won:
		return "reached the lift"
	case m.Outcome == Dead && m.Wet > m.Waterproof:
		return "drowned"
	case m.Outcome == Dead:
		return "crushed"
	case m.Outcome == Playing:
		return "cut off"
	case m.Turn == m.Width*m.Height:
		return "out of time"
	}
	return "aborted"
}
