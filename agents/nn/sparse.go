package nn

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// A sparse layer is a dense one, perhaps with no inputs, that also adds a row of a table for each active feature.
type sparse struct {
	dense
	tableShape
	table block
}

// A tableShape says what a table has rows for: the features, and then each code in each cell of a grid.
type tableShape struct{ features, cells, codes int }

func (t tableShape) rows() int { return t.features + t.cells*t.codes }

func (l *layout) sparse(name string, s Shape, t tableShape, out int, inputs []string, widths []int) sparse {
	deviation := 0.05 // what counts is how many features are active, not how many there are
	if s.Memory > 0 {
		// The gates have to tell observations apart from the start, even in a game with only a few features.
		deviation = max(deviation, min(1, 2/math.Sqrt(float64(t.rows()))))
	}
	table := l.reserve(block{name: name + ".weight", kind: tableBlock, rows: t.rows(), cols: out, deviation: deviation})
	if t.features > 0 {
		l.parts = append(l.parts, part{table.name, []int{t.features, out}, table.someRows(0, t.features)})
	}
	if rows := t.cells * t.codes; rows > 0 {
		l.parts = append(l.parts, part{"grid.weight", []int{rows, out}, table.someRows(t.features, rows)})
	}
	return sparse{l.mixed(name, out, inputs, widths), t, table}
}

func (l sparse) span() (from, to int) { return l.table.start, l.bias.end() }

func (l sparse) forward(p *pass, w *work) {
	if l.cells > 0 {
		l.listRows(p, w)
	}
	l.multiply(p, w.y, w.xs, false)
	table, start := l.table.in(p.network.weights), l.bias.in(p.network.weights)
	for i, rows := range l.activeRows(p, w) {
		y := w.y[i*l.width():][:l.width()]
		if len(l.matrices) > 0 {
			start = y
		}
		kernel.SumRows(y, start, table, rows)
	}
}

func (l sparse) backward(p *pass, w *work) {
	dz := w.beforeReLU(p.rows * l.width())
	if p.useTable != nil {
		p.useTable(l.table, l.activeRows(p, w), dz)
	} else {
		for i, rows := range l.activeRows(p, w) {
			kernel.AddToRows(l.table.in(p.grad), rows, dz[i*l.width():][:l.width()])
		}
	}
	l.backwardFrom(p, w, dz)
}

// activeRows returns the numbers of the table's rows that each sample sums.
func (l sparse) activeRows(p *pass, w *work) [][]env.Feature {
	if l.cells > 0 {
		return w.tableRows[:p.rows]
	}
	return p.features
}

func (l sparse) listRows(p *pass, w *work) {
	for i, seen := range p.observations {
		if i == len(w.tableRows) {
			w.tableRows = append(w.tableRows, nil)
		}
		rows := w.tableRows[i][:0]
		if l.features > 0 {
			rows = append(rows, seen.Features...)
		}
		for cell, code := range seen.Cells[:l.cells] {
			rows = append(rows, env.Feature(l.features+cell*l.codes+min(int(code), l.codes-1)))
		}
		w.tableRows[i] = rows
	}
}
