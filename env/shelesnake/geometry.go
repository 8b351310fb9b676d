package shelesnake

import "math"

// A Point is a place on the field, or a vector.
type Point struct{ X, Y float64 }

// Minus returns the vector from q to p.
func (p Point) Minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Length is the vector's length.
func (p Point) Length() float64 { return math.Sqrt(p.square()) }

// The conversions here keep compilers from fusing operations, so that a round goes alike on every processor.
func (p Point) square() float64           { return p.dot(p) }
func (p Point) dot(q Point) float64       { return float64(p.X*q.X) + float64(p.Y*q.Y) }
func (p Point) plus(q Point) Point        { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) times(scale float64) Point { return Point{float64(p.X * scale), float64(p.Y * scale)} }
func (p Point) left() Point               { return Point{-p.Y, p.X} }

// A Heading is a direction as a number, so that it can be an action and go into a record.
// It holds an octant and a slope of 52 bits.
type Heading uint64

// The headings that are not directions.
const (
	Keep Heading = iota // whatever the robot was doing
	Stop
	firstDirection
	lastDirection = firstDirection + slopeOne<<3 + 7
)

const slopeOne = 1 << 52

// Along returns the heading of a finite vector. That of (0, 0) is Stop.
func Along(v Point) Heading {
	x, y := math.Abs(v.X), math.Abs(v.Y)
	if x == 0 && y == 0 {
		return Stop
	}
	// The bits of numbers that are not negative are ordered as the numbers are, and choosing among them needs no branch.
	xBits, yBits := math.Float64bits(x), math.Float64bits(y)
	slope := math.Float64frombits(min(xBits, yBits)) / math.Float64frombits(max(xBits, yBits))
	octant := math.Float64bits(v.X)>>63 | math.Float64bits(v.Y)>>63<<1 | (xBits-yBits)>>63<<2
	return firstDirection + Heading(uint64(int64(slope*slopeOne))<<3|octant)
}

// Action returns the action that gives a robot the heading.
func (h Heading) Action() int { return actionCount + int(h) }

// Velocity is a robot's move in one tick.
func (h Heading) Velocity() Point {
	if h < firstDirection {
		return Point{}
	}
	code := uint64(h - firstDirection)
	slope := float64(int64(code>>3)) / slopeOne
	long := 1 / Point{1, slope}.Length()
	sides, steep := [2]uint64{math.Float64bits(long), math.Float64bits(slope * long)}, code>>2&1
	return Point{math.Float64frombits(sides[steep] | code&1<<63), math.Float64frombits(sides[1-steep] | code>>1&1<<63)}
}
