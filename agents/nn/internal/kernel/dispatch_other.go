//go:build !amd64 || purego

package kernel

func detect() Level { return Portable }

func multiply(p *Product) { multiplyPortable(p) }

func sumRows(out, bias, table []float32, rows []uint16) {
	sumRowsPortable(out, bias, table, len(out), rows)
}

func addToRows(table []float32, rows []uint16, x []float32) {
	addToRowsPortable(table, len(x), rows, x)
}

func highest(rows []uint16) uint16 { return highestPortable(rows) }

func gateAll(out, x, gate []float32) { gatePortable(out, x, gate) }

func adam(weights, m, v, grad []float32, step *AdamStep) { adamPortable(weights, m, v, grad, step) }
