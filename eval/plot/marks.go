package plot

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// stageMarks draws a named line where each stage of a curriculum began.
type stageMarks struct {
	starts []stageStart
	ink    color.Color
}

func (m stageMarks) Plot(c draw.Canvas, p *plot.Plot) {
	toX, _ := p.Transforms(&c)
	style := p.X.Tick.Label
	style.Color, style.Rotation, style.XAlign, style.YAlign = m.ink, math.Pi/2, draw.XLeft, draw.YTop
	dashed := draw.LineStyle{Color: m.ink, Width: 0.5, Dashes: []vg.Length{2, 3}}
	free := c.Min.X // names of short stages are moved right, so as not to overlap
	for _, start := range m.starts {
		x := toX(start.x)
		c.StrokeLine2(dashed, x, c.Min.Y, x, c.Max.Y)
		free = max(free, x)
		c.FillText(style, vg.Point{X: free + 1, Y: c.Center().Y}, printable(start.name))
		free += style.Height(start.name)
	}
}

// shortTicks are round numbers, written as 2.5M and 40k.
type shortTicks struct{}

func (shortTicks) Ticks(low, high float64) []plot.Tick {
	rough := (high - low) / 6
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range [...]float64{2, 2.5, 2} { // through 2, 5 and 10
		if step < rough*0.7 {
			step *= factor
		}
	}
	unit, suffix := 1.0, ""
	for _, next := range [...]string{"k", "M", "G"} {
		if max(high, -low) >= 2000*unit {
			unit, suffix = 1000*unit, next
		}
	}
	var ticks []plot.Tick
	for i := range 20 {
		switch value := (math.Ceil(low/step) + float64(i)) * step; {
		case value == 0:
			ticks = append(ticks, plot.Tick{Label: "0"})
		case value <= high:
			ticks = append(ticks, plot.Tick{Value: value, Label: fmt.Sprintf("%.6g%s", value/unit, suffix)})
		}
	}
	return ticks
}
