// Package suggest words the error for a mistyped name.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	maxListed  = 8  // more choices than this would bury the suggestion
	maxNameLen = 80 // longer input is not a typing mistake, and is slow to compare
)

// Unknown returns an error saying that name is not a known kind of thing, and which known one is nearest.
func Unknown(kind, name string, known []string) error {
	name = name[:min(len(name), maxNameLen)]
	if len(known) == 0 {
		return fmt.Errorf("unknown %s %q: there are none to choose from", kind, name)
	}
	if len(known) <= maxListed {
		return fmt.Errorf("unknown %s %q: the nearest is %q (choose from %s)",
			kind, name, nearest(name, known), strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %q: the nearest is %q", kind, name, nearest(name, known))
}

func nearest(name string, known []string) string {
	name = strings.ToLower(name)
	return slices.MinFunc(known, func(a, b string) int {
		// Of two that are as near, take the longer: a dropped letter is the likelier slip.
		return cmp.Or(levenshtein.ComputeDistance(name, a)-levenshtein.ComputeDistance(name, b), len(b)-len(a))
	})
}
