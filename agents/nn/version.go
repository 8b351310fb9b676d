package nn

import "github.com/dashgym/dashgym/env"

// Version returns the version of a game that a network of this shape plays: the one that has its numbers of actions,
// features and values. If none has, it is the spec's own.
func (s Shape) Version(spec env.Spec) int {
	for _, v := range append([]env.Spec{spec}, spec.Versions...) {
		if v.Actions == s.Actions && (s.Features == 0 || s.Features == v.Features) && (s.Values == 0 || s.Values == v.Values) {
			return v.FeatureVersion
		}
	}
	return spec.FeatureVersion
}
