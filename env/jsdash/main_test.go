package jsdash

import (
	"flag"
	"testing"
)

// TestMain makes the property tests repeatable. Flags given to go test still override it.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "300")
	m.Run()
}
