package cli

import (
	"strings"
	"testing"
)

func TestAnyGameIsExportedAsONNX(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, game := range []string{"shelesnake", "poker"} { // a script's game and an executable's
		succeed(t, "export "+game+" --out policy.ONNX")
		if model := read(t, "policy.ONNX"); !strings.HasPrefix(model, "\x08\x07\x12\x07dashgym") || !strings.Contains(model, "feature_names") {
			t.Errorf("%s: got %.20q", game, model)
		}
	}
	if status, _, stderr := call(t, "export jsdash --search --out policy.onnx"); status != 2 || !strings.Contains(stderr, "--search") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
