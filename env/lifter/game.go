package lifter

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/feature"
)

// A Game is a mine as an [env.Game], whose actions are the commands. The reward follows the score, with something
// for opening a higher-order rock, which pays only later.
type Game struct {
	settings env.Settings
	patience int
	frame    [2]int // the width and height of Grid
	text     string

	mine     Mine
	last     Command
	lastFind int // the turn of the last lambda
}

const (
	rewardScale = 100
	openingGain = 25
)

var spec = func() env.Spec {
	var g Game
	var list feature.List
	_ = g.Reset(env.Level{Text: "RL"})
	g.describe(&list, make([]bool, commandCount))
	return env.Spec{
		Name: Name, Seats: 1, Actions: int(commandCount), Features: list.Size, MaxActive: maxActive, FeatureVersion: featureVersion,
		Counters: []string{"won", "died", "share_collected"},
	}
}()

// Mine returns the state of the game.
func (g *Game) Mine() *Mine { return &g.mine }

// Map returns the text of the level's map file.
func (g *Game) Map() string { return g.text }

// Spec implements [env.Game].
func (*Game) Spec() env.Spec { return spec }

// Reset implements [env.Game].
func (g *Game) Reset(level env.Level) error {
	if err := options.Check(level.Settings); err != nil {
		return err
	}
	number := func(o env.Option) float64 { return o.Number(g.settings, level.Settings) }
	text, frame := level.Text, [2]int{}
	if text == "" {
		frame = [2]int{int(number(widthOption)), int(number(heightOption))}
		text = recipe{
			frame[0], frame[1], number(leastOption), number(rocksOption),
			number(floodingOption), number(trampolinesOption), number(beardsOption), number(higherRocksOption),
		}.generate(level.Seed)
	}
	mine, err := Parse(text)
	if err == nil {
		*g = Game{settings: g.settings, patience: int(number(patienceOption)), frame: frame, text: text, mine: *mine, last: Wait}
	}
	return err
}

// Observe implements [env.Game].
func (g *Game) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	list := feature.List{Active: features[:0]}
	g.describe(&list, legal)
	return list.Active
}

// Step implements [env.Game].
func (g *Game) Step(actions []int, rewards []float32) env.Status {
	m := &g.mine
	before, collected := m.Score()+openingGain*m.Opened, m.Collected
	if g.last = Wait; uint(actions[0]) < uint(commandCount) {
		g.last = Command(actions[0])
	}
	m.Step(g.last)
	rewards[0] = float32(m.Score()+openingGain*m.Opened-before) / rewardScale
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

// Grid implements [env.Gridder]. The codes are those of [Cell], plus 16 under water. A generated mine is padded with walls
// to the largest size that the settings allow.
func (g *Game) Grid(_ int, cells []uint8) ([]uint8, int) {
	m := &g.mine
	width, height := max(m.Width, g.frame[0]), max(m.Height, g.frame[1])
	cells = cells[:0]
	for y := height; y >= 1; y-- {
		for x := 1; x <= width; x++ {
			cell := Wall
			if x <= m.Width && y <= m.Height {
				cell = m.Cells[y*m.Stride+x]
			}
			cells = append(cells, uint8(cell)+16*uint8(feature.Bit(y <= m.Water)))
		}
	}
	return cells, width
}

// Draw implements [env.Drawer].
func (g *Game) Draw() env.Picture { return g.mine.Draw() }
