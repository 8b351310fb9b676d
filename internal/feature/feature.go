// Package feature numbers a game's features.
package feature

import (
	"cmp"

	"github.com/dashgym/dashgym/env"
)

// A List gathers the active features of one observation. Each call takes the next block of numbers, so the order of the
// calls is the layout, and Size ends as the number of features that there are.
type List struct {
	Active []env.Feature
	Size   int
}

// OneOf adds the value'th of count features, or none of them if value is negative. Larger values count as the last.
func (l *List) OneOf(value, count int) {
	if value >= 0 {
		l.Active = append(l.Active, env.Feature(l.Size+min(value, count-1)))
	}
	l.Size += count
}

// Flag adds one feature if the fact holds.
func (l *List) Flag(holds bool) { l.OneOf(Bit(holds)-1, 1) }

// Ranged adds the feature for the bucket that the value is in.
func (l *List) Ranged(value float64, edges []float64) { l.OneOf(Bucket(value, edges), len(edges)+1) }

// Counted is Ranged for whole numbers.
func (l *List) Counted(value int, edges []int) { l.OneOf(Bucket(value, edges), len(edges)+1) }

// Bucket returns how many of the rising edges the value has reached.
func Bucket[T cmp.Ordered](value T, edges []T) (bucket int) {
	for _, edge := range edges {
		bucket += Bit(value >= edge)
	}
	return bucket
}

// Bit is 1 for true.
func Bit(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
