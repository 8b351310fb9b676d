// Package plot draws learning curves from run directories.
package plot

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Chart says what to draw.
type Chart struct {
	Runs      []string // run directories or metrics files
	Metric    string
	ByTime    bool    // against training time instead of steps
	Smoothing float64 // the share of a curve's points that each smoothed one covers
	Format    string  // "png" or "svg"
}

// palette is Okabe and Ito's, which colour-blind readers can tell apart.
var palette = []color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x00, 0x00, 0x00, 0xff},
}

// Render returns the chart's file. Runs that differ only by seed become a mean inside the band that they span.
func (c Chart) Render() ([]byte, error) {
	axis, label := "steps", "steps"
	if c.ByTime {
		axis, label = "seconds", "training time (seconds)"
	}
	curves := make([]*curve, len(c.Runs))
	for i, run := range c.Runs {
		var err error
		if curves[i], err = readCurve(run, c.Metric, axis); err != nil {
			return nil, err
		}
	}

	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = label, printable(strings.ReplaceAll(c.Metric, "_", " "))
	p.X.Tick.Marker, p.Y.Tick.Marker, p.X.Min = shortTicks{}, shortTicks{}, 0
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{0xe8}, color.Gray{0xe8}
	p.Add(grid)
	groups := groupRepeats(curves)
	for i, group := range groups {
		if err := c.addGroup(p, group, i); err != nil {
			return nil, fmt.Errorf("%s: %w", group[0].name, err)
		}
	}
	// Make room for the legend above the curves, where it hides none.
	p.Legend.Top, p.Legend.Left, p.Legend.XOffs = true, true, 8
	p.Y.Max += (p.Y.Max - p.Y.Min) * math.Min(0.05*float64(len(groups)), 1)
	if math.IsInf(p.Y.Max-p.Y.Min, 0) || math.IsInf(p.X.Max-p.X.Min, 0) {
		return nil, fmt.Errorf("the values of %s are too large to draw", c.Metric)
	}
	return encode(p, c.Format)
}

func encode(p *plot.Plot, format string) ([]byte, error) {
	canvas, err := draw.NewFormattedCanvas(9*vg.Inch, 5*vg.Inch, format)
	if err != nil {
		return nil, err
	}
	const margin = 10
	whole := draw.New(canvas)
	whole.SetColor(color.White)
	whole.Fill(whole.Path())
	p.Draw(draw.Crop(whole, margin, -2*margin, margin, -margin))
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}

func (c Chart) addGroup(p *plot.Plot, group []*curve, index int) error {
	ink := palette[index%len(palette)]
	faint := ink
	faint.A = 0x38
	smoothed := make([]plotter.XYs, len(group))
	for i, run := range group {
		smoothed[i] = smooth(run.points, c.Smoothing)
	}
	mean, outline := combine(smoothed)
	name := group[0].name
	if len(group) == 1 {
		p.Add(&plotter.Line{XYs: thin(group[0].points), LineStyle: draw.LineStyle{Color: faint, Width: 0.6}})
	} else {
		name = fmt.Sprintf("%s and %d more by seed (mean and range)", name, len(group)-1)
		p.Add(&plotter.Polygon{XYs: []plotter.XYs{outline}, Color: faint})
	}
	line, dots, err := plotter.NewLinePoints(mean)
	if err != nil {
		return err
	}
	line.Color, line.Width = ink, 1.8
	if index >= len(palette) {
		line.Dashes = []vg.Length{6, 3}
	}
	p.Add(line, stageMarks{group[0].stages, ink})
	if len(mean) <= 40 {
		dots.Color, dots.Shape = ink, draw.CircleGlyph{}
		p.Add(dots)
	}
	p.Legend.Add(printable(name), line)
	return nil
}

// printable drops what an SVG file cannot hold. The encoder escapes the rest.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
