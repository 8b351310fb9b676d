package nn

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// Shape gives a network's sizes. The size of an input that it does not use is 0.
type Shape struct {
	Features int   `json:"features"`
	Hidden   []int `json:"hidden"` // the widths of the layers before the head
	Actions  int   `json:"actions"`

	Values int       `json:"values,omitempty"`
	Grid   GridShape `json:"grid,omitzero"`
	Memory int       `json:"memory,omitempty"` // the width of the recurrent layer
	Name   string    `json:"name,omitempty"`   // given to [Register]; empty for the built-in network
}

// A GridShape is the size of a grid, with either codes or channels, and the convolutions that read it.
type GridShape struct {
	Height       int           `json:"height"`
	Width        int           `json:"width"`
	Codes        int           `json:"codes,omitempty"`
	Channels     int           `json:"channels,omitempty"`
	Convolutions []Convolution `json:"convolutions,omitempty"`
}

// A Convolution has no padding, and ends in a ReLU.
type Convolution struct {
	Filters int `json:"filters"` // a multiple of 16
	Height  int `json:"height"`  // of the kernel
	Width   int `json:"width"`
	Stride  int `json:"stride"`
	// Pool, if above 1, then keeps the largest number of each square of this side. Squares at the edge may be partial.
	Pool int `json:"pool,omitempty"`
}

const (
	maxLayers      = 8
	maxWidth       = 4096
	maxInputs      = 1 << 16 // features, values or actions
	maxSide        = 4096    // of a grid
	maxActivations = 1 << 21 // in one layer, for one sample
	maxWeights     = 20_000_000
)

// ShapeFor returns the shape of a network for the views that the spec has in use. A memory of 0 leaves out the
// recurrent layer, and an empty name stands for the built-in network.
func ShapeFor(spec env.Spec, hidden []int, memory int, name string) Shape {
	s := Shape{Hidden: slices.Clone(hidden), Actions: spec.Actions, Memory: memory, Name: name}
	inputs := spec.InUse()
	if inputs&env.Features != 0 {
		s.Features = spec.Features
	}
	if inputs&env.Values != 0 {
		s.Values = spec.Values
	}
	if inputs&env.Grid != 0 {
		s.Grid = GridShape{Height: spec.Grid.Height, Width: spec.Grid.Width, Channels: spec.Grid.Channels}
		if s.Grid.Channels == 0 {
			s.Grid.Codes = spec.Grid.Codes
		}
		s.Grid.Convolutions = defaultConvolutions(s.Grid)
	}
	return s
}

// defaultConvolutions shrink a grid until the dense layer that follows is cheap.
func defaultConvolutions(grid GridShape) (all []Convolution) {
	const tiny, board, picture, flat = 25, 12 * 12, 48 * 48, 2048
	in := volume{grid.Height, grid.Width, max(grid.Codes, grid.Channels)}
	for in.cells() > tiny && (all == nil || in.size() > flat) && len(all) < maxLayers {
		filters, side, stride := 32, 3, 2
		if all == nil && in.depth <= 16 {
			filters = 16
		}
		if all == nil && in.cells() <= board {
			stride = 1
		} else if all == nil && in.cells() > picture && grid.Codes == 0 {
			side, stride = 5, 4
		}
		// The kernel grows until its last place ends at the edge, so that no cell goes unseen.
		covering := func(n int) int { return min(n, side+max(0, n-side)%stride) }
		c := Convolution{Filters: filters, Height: covering(in.height), Width: covering(in.width), Stride: stride}
		all, in = append(all, c), c.output(in)
	}
	return all
}

// Inputs returns the views that the network sees.
func (s Shape) Inputs() (inputs env.Inputs) {
	if s.Features > 0 {
		inputs |= env.Features
	}
	if s.Values > 0 {
		inputs |= env.Values
	}
	if s.Grid.Height > 0 {
		inputs |= env.Grid
	}
	return inputs
}

// Plain reports whether the network is the built-in one, on features alone and without memory.
func (s Shape) Plain() bool { return s.Inputs() == env.Features && s.Memory == 0 && s.Name == "" }

// Summary says in a few words what kind of network it is.
func (s Shape) Summary() string {
	summary := "a network"
	if s.Name != "" {
		summary = fmt.Sprintf("the network %q", s.Name)
	}
	if summary += " on " + s.Inputs().String(); s.Memory > 0 {
		summary += fmt.Sprint(" with a memory of ", s.Memory)
	}
	return summary
}

// Check returns an error if no network can have the shape.
func (s Shape) Check() error {
	_, err := s.layout()
	return err
}

func (s Shape) checkSizes() error {
	switch {
	case s.Features < 0 || s.Features > maxInputs || s.Actions < 1 || s.Actions > maxInputs:
		return fmt.Errorf("a network takes up to 65536 features and 1 to 65536 actions, not %d and %d", s.Features, s.Actions)
	case s.Values < 0 || s.Values > maxInputs:
		return fmt.Errorf("a network takes up to %d values, not %d", maxInputs, s.Values)
	case s.Inputs() == 0:
		return errors.New("a network needs features, values or a grid")
	case len(s.Hidden) < 1 || len(s.Hidden) > maxLayers:
		return fmt.Errorf("a network needs 1 to %d hidden layers, not %d", maxLayers, len(s.Hidden))
	}
	for _, width := range s.Hidden {
		if err := checkWidth("a hidden layer's width", width); err != nil {
			return err
		}
	}
	if s.Memory != 0 {
		if err := checkWidth("the memory's width", s.Memory); err != nil {
			return err
		}
	}
	return s.Grid.check()
}

func checkWidth(what string, width int) error {
	if width < 1 || width > maxWidth || width%kernel.Align != 0 {
		return fmt.Errorf("%s must be a multiple of %d up to %d, not %d", what, kernel.Align, maxWidth, width)
	}
	return nil
}

func (g GridShape) check() error {
	in := volume{g.Height, g.Width, g.Channels}
	switch {
	case in == volume{} && g.Codes == 0 && len(g.Convolutions) == 0:
		return nil
	case min(g.Height, g.Width) < 1 || max(g.Height, g.Width) > maxSide:
		return fmt.Errorf("a grid needs 1 to %d rows and columns, not %d and %d", maxSide, g.Height, g.Width)
	case min(g.Codes, g.Channels) != 0 || g.Codes == g.Channels || g.Codes > 256 || g.Channels > maxWidth:
		return fmt.Errorf("a grid needs either 1 to 256 codes or 1 to %d channels, not %d and %d", maxWidth, g.Codes, g.Channels)
	case max(in.cells(), in.size()) > maxActivations:
		return fmt.Errorf("the grid has %d numbers: the limit is %d", max(in.cells(), in.size()), maxActivations)
	case len(g.Convolutions) > maxLayers:
		return fmt.Errorf("a network takes up to %d convolutions, not %d", maxLayers, len(g.Convolutions))
	}
	for i, c := range g.Convolutions {
		if err := c.check(in); err != nil {
			return fmt.Errorf("convolution %d: %w", i, err)
		}
		in = c.output(in).pooled(c.Pool)
	}
	return nil
}

func (c Convolution) check(in volume) error {
	switch err := checkWidth("the number of filters", c.Filters); {
	case err != nil:
		return err
	case c.Height < 1 || c.Width < 1 || c.Height > in.height || c.Width > in.width:
		return fmt.Errorf("a kernel of %d by %d does not fit a grid of %d by %d", c.Height, c.Width, in.height, in.width)
	case c.Stride < 1 || c.Stride > 64 || c.Pool < 0 || c.Pool > 16:
		return fmt.Errorf("the stride must be 1 to 64 and the pool at most 16, not %d and %d", c.Stride, c.Pool)
	case c.output(in).size() > maxActivations:
		return fmt.Errorf("its output has %d numbers: the limit is %d", c.output(in).size(), maxActivations)
	}
	return nil
}

func (c Convolution) output(in volume) volume {
	return volume{(in.height-c.Height)/c.Stride + 1, (in.width-c.Width)/c.Stride + 1, c.Filters}
}

// A volume is the size of one sample's grid. Its numbers lie row by row, and within a cell channel by channel.
type volume struct{ height, width, depth int }

func (v volume) cells() int { return v.height * v.width }
func (v volume) size() int  { return v.cells() * v.depth }

func (v volume) pooled(side int) volume {
	side = max(1, side)
	return volume{(v.height + side - 1) / side, (v.width + side - 1) / side, v.depth}
}
