package bridge

import (
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/hashrand"
)

// BenchmarkWithoutPython is the peer of the Python vector in scripts/compare_python.py.
func BenchmarkWithoutPython(b *testing.B) {
	actions, random := make([]int, 256), hashrand.New()
	vector, err := env.NewVector(env.VectorConfig{Game: jsdash.Definition(), Games: len(actions)})
	if err != nil {
		b.Fatal(err)
	}
	defer vector.Close()
	for _, err = vector.Reset(); err == nil && b.Loop(); _, err = vector.Step(actions) {
		for i := range actions {
			actions[i] = random.IntN(vector.Spec().Actions)
		}
	}
	if err != nil {
		b.Fatal(err)
	}
}
