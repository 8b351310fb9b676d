package nn

// An input layer turns a view of the observations into a row of numbers for each. Nothing is learned before it.
type input struct{ weightless }

func (input) backward(*pass, *work) {}

type valuesInput struct {
	input
	size int
}

func (l valuesInput) width() int { return l.size }

func (l valuesInput) forward(p *pass, w *work) {
	// Shuffled samples lie far apart. The first loop is short enough for the processor to fetch many at once.
	rows, size := w.y, l.size
	for i, seen := range p.observations {
		rows[i*size] = seen.Values[0]
	}
	for i, seen := range p.observations {
		copy(rows[i*size:], seen.Values[:size])
	}
	y := w.y[:p.rows*l.size]
	p.network.values.apply(y, y)
}

type channelsInput struct {
	input
	volume
}

func (l channelsInput) width() int { return l.size() }

func (l channelsInput) forward(p *pass, w *work) {
	for i, seen := range p.observations {
		p.network.channels.apply(w.y[i*l.size():], seen.Channels[:l.size()])
	}
}

// oneHotInput gives each cell a channel for each code.
type oneHotInput struct {
	input
	volume
}

func (l oneHotInput) width() int { return l.size() }

func (l oneHotInput) forward(p *pass, w *work) {
	clear(w.y[:p.rows*l.size()])
	for i, seen := range p.observations {
		for cell, code := range seen.Cells[:l.cells()] {
			w.y[i*l.size()+cell*l.depth+min(int(code), l.depth-1)] = 1
		}
	}
}
