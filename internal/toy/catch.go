package toy

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/hashrand"
)

const catchWidth, catchHeight = 5, 6

// The codes of the grid.
const (
	air = iota
	ball
	paddle
	catchCodes
)

var gridOption = env.Option{Name: "grid", Default: "codes", Choices: []string{"codes", "channels"}, Fixed: true}

// Catch is seen only as a grid. A ball falls a row in each step, and the paddle in the last row goes left, stays or
// goes right. The best policy always catches it and scores 1, and a random one scores 0.2.
// With the setting grid=channels, each cell is two real numbers, one for the ball and one for the paddle.
func Catch() env.Definition {
	return env.Definition{
		Name: "catch", Options: env.Options{gridOption},
		New: func(settings env.Settings) (env.Game, error) {
			size := env.GridSpec{Height: catchHeight, Width: catchWidth, Codes: catchCodes}
			if gridOption.Value(settings) == "channels" {
				size.Codes, size.Channels = 0, 2
			}
			return &catch{size: size}, nil
		},
	}
}

type catch struct {
	size                env.GridSpec
	row, column, paddle int // the ball's row and column, and the paddle's column
}

func (c *catch) Spec() env.Spec {
	return env.Spec{Name: "catch", Seats: 1, Actions: 3, FeatureVersion: 1, Grid: c.size}
}

func (c *catch) Reset(level env.Level) error {
	c.row, c.column, c.paddle = 0, int(hashrand.Uint64(level.Seed)%catchWidth), int(hashrand.Uint64(level.Seed, 1)%catchWidth)
	return nil
}

func (c *catch) Observe(_ int, features []env.Feature, legal []bool) []env.Feature {
	legal[0], legal[1], legal[2] = c.paddle > 0, true, c.paddle < catchWidth-1
	return features[:0]
}

func (c *catch) places() (ball, paddle int) {
	return c.row*catchWidth + c.column, (catchHeight-1)*catchWidth + c.paddle
}

func (c *catch) Grid(_ int, cells []uint8) ([]uint8, int) {
	cells = append(cells[:0], make([]uint8, catchWidth*catchHeight)...)
	b, p := c.places()
	cells[b], cells[p] = ball, paddle
	return cells, catchWidth
}

func (c *catch) Channels(_ int, channels []float32) {
	clear(channels)
	b, p := c.places()
	channels[2*b], channels[2*p+1] = 1, 1
}

func (c *catch) Step(actions []int, rewards []float32) env.Status {
	c.paddle, c.row = max(0, min(c.paddle+actions[0]-1, catchWidth-1)), c.row+1
	if rewards[0] = float32(c.Score(0)); c.row < catchHeight-1 {
		return env.Running
	}
	return env.Terminated
}

func (c *catch) Score(int) float64 {
	if b, p := c.places(); b == p {
		return 1
	}
	return 0
}

func (c *catch) CopyTo(env.Game) env.Game { return new(*c) }
func (c *catch) Key() uint64              { return uint64(c.paddle) }
