package feature

import "fmt"

// An Axis is the values of one thing in a [Table], each with a label.
type Axis struct {
	size   int
	labels func() []string
}

// Named returns an axis whose labels the function makes.
func Named(size int, label func(i int) string) Axis {
	return Axis{size, func() []string {
		labels := make([]string, size)
		for i := range labels {
			labels[i] = label(i)
		}
		return labels
	}}
}

// OneOf returns the axis of a [Layout.Choice]. With an empty name, its labels stand alone.
func OneOf(name string, labels ...string) Axis {
	if name != "" {
		name += "="
	}
	return Named(len(labels), func(i int) string { return name + labels[i] })
}

// Span returns the axis of a [Layout.Range]. The index of a number is the number less low.
func Span(name string, low, high int) Axis {
	return Named(high-low+1, func(i int) string {
		relation := "="
		if low+i == high {
			relation = ">="
		} else if i == 0 && low != 0 { // from 0 it is a count, for which "<=0" would read oddly
			relation = "<="
		}
		return fmt.Sprint(name, relation, low+i)
	})
}

// Edges returns the axis of [Layout.Buckets] or [Layout.Counts]. [Bucket] gives the index of a value.
func Edges[T int | float64](name string, edges ...T) Axis {
	for i := 1; i < len(edges); i++ {
		if edges[i] <= edges[i-1] {
			panic(fmt.Sprintf("feature: the edges of %q do not rise: %v", name, edges))
		}
	}
	below, unit := "<", T(0)
	if _, whole := any(unit).(int); whole {
		below, unit = "<=", 1
	}
	return Named(len(edges)+1, func(i int) string {
		switch {
		case len(edges) == 0:
			return name
		case i == 0:
			return fmt.Sprint(name, below, edges[0]-unit)
		case i == len(edges):
			return fmt.Sprint(name, ">=", edges[i-1])
		case edges[i-1] == edges[i]-unit:
			return fmt.Sprint(name, "=", edges[i-1])
		}
		return fmt.Sprint(name, "=", edges[i-1], "..", edges[i]-unit)
	})
}

// product joins each head to each tail.
func product(heads []string, separator string, tails []string) []string {
	all := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+separator+tail)
		}
	}
	return all
}
