package teacher

import (
	"slices"
	"testing"
)

func TestALabelHasOnlyLegalActions(t *testing.T) {
	if got := amongLegal([]float32{0.125, 0.5, 0.375}, []bool{true, false, true}); !slices.Equal(got, []float32{0.25, 0, 0.75}) {
		t.Error(got)
	}
}
