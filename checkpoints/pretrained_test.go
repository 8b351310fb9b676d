package checkpoints

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestTheFirstPokerAgentIsKept(t *testing.T) {
	const released = "b1ea766ed232ae001f71baafbd7a6fe237107f0aed2b843856b13be473caf947"
	data, _ := pretrained.ReadFile("pretrained/poker.v1.safetensors")
	if _, err := Open("pretrained.v1", "poker"); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != released {
		t.Errorf("pretrained.v1 is not the released agent: %v", err)
	}
}
