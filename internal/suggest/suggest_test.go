package suggest

import (
	"strings"
	"testing"
)

func TestOnlyALikelySlipGetsASuggestion(t *testing.T) {
	known := strings.Fields("width height butterflies space dirt brick steel boulder diamond frames death_penalty")
	for name, want := range map[string]string{
		"widht": `the nearest is "width"`, "DIRT": `the nearest is "dirt"`, "death": `the nearest is "death_penalty"`,
		"max_frames": `the nearest is "frames"`, "view": "choose from width, height", "": "choose from width",
	} {
		if got := Unknown("setting", name, known).Error(); !strings.Contains(got, `": `+want) {
			t.Errorf("got %s", got)
		}
	}
}
