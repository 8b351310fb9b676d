package nn

import (
	"math"

	"github.com/dashgym/dashgym/agents/nn/internal/kernel"
	"github.com/dashgym/dashgym/env"
)

// A layer is one fast operation. It holds only sizes and places, so all goroutines share it.
type layer interface {
	// width is how many numbers its output has for each sample.
	width() int
	// span is where its weights lie. It is empty if there are none.
	span() (from, to int)
	// forward sets w.y from w.xs.
	forward(p *pass, w *work)
	// backward adds to p.grad, and sets those of w.dxs that are not nil, from w.dy. The last forward's buffers are intact.
	backward(p *pass, w *work)
}

// A pass is one chunk of a batch on its way through a network.
type pass struct {
	network *Network
	grad    []float32 // laid out like the weights; nil in an evaluator
	first   int       // the number of the chunk's first sample in the batch
	samples int
	rows    int // more than the samples if the chunk is padded
	skipper kernel.Skipper
	// useTable, if not nil, takes what would be added to a table's gradient: each sample's row of dz, to the rows it used.
	useTable func(table block, rows [][]env.Feature, dz []float32)

	// These have an element for each row, if the network uses them.
	observations []*env.Observation
	features     [][]env.Feature
	memory       [][]float32 // as in [Batch]
}

// work is the buffers of one layer in one goroutine. Each has a row for each sample.
type work struct {
	xs, dxs [][]float32 // the inputs, and their gradients
	y, dy   []float32   // the output, and its gradient

	// The layer grows these as it needs.
	dz, sums, scratch []float32
	transposed        [2][]float32
	tableRows         [][]env.Feature
}

var noFloor = float32(math.Inf(-1))

// beforeReLU carries the output's gradient back through a ReLU.
func (w *work) beforeReLU(size int) []float32 {
	dz := grow(&w.dz, size)
	kernel.Gate(dz, w.dy, w.y)
	return dz
}

// ascending numbers a chunk's rows.
var ascending = func() (rows [maxChunk]uint16) {
	for i := range rows {
		rows[i] = uint16(i)
	}
	return rows
}()

// addBiasGradient adds up the rows of dz.
func addBiasGradient(p *pass, bias block, dz []float32, rows int) {
	for from := 0; from < rows; from += maxChunk {
		kernel.AddRows(bias.in(p.grad), dz[from*bias.stride:], ascending[:min(maxChunk, rows-from)])
	}
}

// weightless is embedded in the layers that have no weights.
type weightless struct{}

func (weightless) span() (from, to int) { return 0, 0 }
