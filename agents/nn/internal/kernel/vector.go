//go:build (amd64 || arm64) && !purego

package kernel

// tile is one block of a Product: four rows by 16 columns, or 32 with AVX-512. Strides are in bytes.
type tile struct {
	k          int
	a          *float32
	aRow, aCol int
	b          *float32
	bRow       int
	init       *float32
	initRow    int
	c          *float32
	cRow       int
	floor      float32
}

//go:noescape
func highestVector(rows *uint16, n int) uint16

//go:noescape
func gateVector(out, x, gate *float32, n int)

//go:noescape
func addScaledVector(sum, x *float32, n int, scale float32)

//go:noescape
func scaleVector(x *float32, n int, scale float32)

//go:noescape
func dotVector(x, y *float32, n int) float32

//go:noescape
func expVector(out, x *float32, n int, c *expConstants)

// transposeVector does eight rows of n columns. Strides are in bytes.
//
//go:noescape
func transposeVector(out *float32, outStride int, x *float32, stride, n int)

//go:noescape
func adamVector(weights, m, v, grad *float32, n int, step *AdamStep)
