package cli

import (
	"strings"
	"testing"
)

func TestAnyGameIsExportedAsONNX(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "train cartpole --steps 512 --envs 8 --horizon 32 --batch 128 --validation-seeds 1")
	for line, key := range map[string]string{"cartpole --agent runs/cartpole": "value_names", "poker": "feature_names"} {
		succeed(t, "export "+line+" --out policy.ONNX")
		if model := read(t, "policy.ONNX"); !strings.HasPrefix(model, "\x08\x07\x12\x07dashgym") || !strings.Contains(model, key) {
			t.Errorf("%s: got %.20q", line, model)
		}
	}
	if status, _, stderr := call(t, "export jsdash --search --out policy.onnx"); status != 2 || !strings.Contains(stderr, "--search") {
		t.Errorf("status %d: %s", status, stderr)
	}
}
