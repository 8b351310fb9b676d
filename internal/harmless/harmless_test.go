package harmless

import (
	"strings"
	"testing"
)

func TestEscapesStayText(t *testing.T) {
	const text, want = "é\x1b]0;title\a\u009b2J\x9b\t日本\r\n", "é?]0;title??2J\ufffd\t日本\n"
	if got := Text(text); got != want {
		t.Errorf("got %q", got)
	}
	for _, size := range []int{1, 2, 10_000} {
		var got strings.Builder
		w := Writer(&got)
		for rest := strings.Repeat(text, 500); rest != ""; rest = rest[min(size, len(rest)):] {
			if _, err := w.Write([]byte(rest[:min(size, len(rest))])); err != nil {
				t.Fatal(err)
			}
		}
		if got.String() != strings.Repeat(want, 500) {
			t.Errorf("in writes of %d bytes: got %.80q", size, got.String())
		}
	}
}
