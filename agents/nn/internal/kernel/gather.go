package kernel

import "slices"

// Offsets lists the places of an array's elements in order, given a size and then a stride for each of its dimensions.
func Offsets(dimensions ...int) []int32 {
	if len(dimensions) == 0 {
		return []int32{0}
	}
	inner := Offsets(dimensions[2:]...)
	all := make([]int32, 0, dimensions[0]*len(inner))
	for i := range dimensions[0] {
		for _, offset := range inner {
			all = append(all, int32(i*dimensions[1])+offset)
		}
	}
	return all
}

// A Gathered is a product whose left matrix lies scattered, as the patches of a convolution do: the number in its row m
// and column k is A[Rows[m]+Cols[k]]. Row m of the result lies at C[To[m]:]. Offsets must ascend.
//
// With a Bias the result is max(0, Bias + A·B). Without one A·B is added to C, whose rows may then overlap.
type Gathered struct {
	A          []float32
	Rows, Cols []int32
	B          []float32 // len(Cols) x N
	N          int
	Bias       []float32
	C          []float32
	To         []int32
}

// Gather works out the product.
func Gather(g *Gathered) {
	if g.N%Align != 0 {
		panic("kernel: a matrix's width is not aligned")
	}
	// The vector code checks no bounds.
	_, _, _ = g.A[last(g.Rows)+last(g.Cols)], g.B[len(g.Cols)*g.N-1], g.C[int(g.To[len(g.Rows)-1])+g.N-1]
	if g.Bias != nil {
		_ = g.Bias[g.N-1]
	}
	gather(g)
}

func last(offsets []int32) int { return int(offsets[len(offsets)-1]) }

// gatherPortable copies out a few patches at a time, and leaves the arithmetic to multiply, which more processors have
// vector code for.
func gatherPortable(g *Gathered) {
	const rows, cols = 12, 64
	var patches [rows * cols]float32
	var room [rows * 256]float32
	sums := slices.Grow(room[:0], rows*g.N)[:rows*g.N]
	for m := 0; m < len(g.Rows); m += rows {
		p := Product{M: min(rows, len(g.Rows)-m), N: g.N, A: patches[:], ARow: cols, ACol: 1, Init: sums, InitRow: g.N, C: sums}
		clear(sums)
		for k := 0; k < len(g.Cols); k += cols {
			p.K, p.B, p.Floor = min(cols, len(g.Cols)-k), g.B[k*g.N:], lowest
			for i, row := range g.Rows[m:][:p.M] {
				for j, col := range g.Cols[k:][:p.K] {
					patches[i*cols+j] = g.A[row+col]
				}
			}
			multiply(&p)
		}
		for i, to := range g.To[m:][:p.M] {
			c := g.C[to:][:g.N]
			for j, sum := range sums[i*g.N:][:g.N] {
				if g.Bias != nil {
					c[j] = max(0, g.Bias[j]+sum)
				} else {
					c[j] += sum
				}
			}
		}
	}
}

// A Lookup is a convolution over a grid of codes. Cell k of patch m is Cells[Corners[m]+Patch[k]], and picks row
// k*Codes + code of the table. A code that is too high counts as the highest. Offsets must ascend.
type Lookup struct {
	Cells          []uint8
	Corners, Patch []int32
	Codes          int
	Table          []float32
	N              int // the width of the table
}

func (l *Lookup) check(rows []float32) {
	if l.N%Align != 0 {
		panic("kernel: a table's width is not aligned")
	}
	_, _, _ = l.Cells[last(l.Corners)+last(l.Patch)], l.Table[len(l.Patch)*l.Codes*l.N-1], rows[len(l.Corners)*l.N-1]
}

// Sum sets a row of out for each patch to max(0, bias + the rows that it picks).
func (l *Lookup) Sum(out, bias []float32) {
	l.check(out)
	lookupSum(l, out, bias[:l.N])
}

// Spread adds each patch's row of x to the rows that it picks.
func (l *Lookup) Spread(x []float32) {
	l.check(x)
	lookupSpread(l, x)
}

func (l *Lookup) row(corner int32, k int) []float32 {
	return l.Table[(k*l.Codes+min(int(l.Cells[corner+l.Patch[k]]), l.Codes-1))*l.N:][:l.N]
}

func lookupSumPortable(l *Lookup, out, bias []float32) {
	for m, corner := range l.Corners {
		sum := out[m*l.N:][:l.N]
		copy(sum, bias)
		for k := range l.Patch {
			AddScaled(sum, l.row(corner, k), 1)
		}
		for j := range sum {
			sum[j] = max(sum[j], 0)
		}
	}
}

func lookupSpreadPortable(l *Lookup, x []float32) {
	for m, corner := range l.Corners {
		for k := range l.Patch {
			AddScaled(l.row(corner, k), x[m*l.N:][:l.N], 1)
		}
	}
}
