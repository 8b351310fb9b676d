package cli

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
)

// catchPanic turns a panic, which is most likely in a user's game, into an error that says where it was.
// With GOTRACEBACK set, the panic goes on and prints its whole stack.
func catchPanic(work func() error) (err error) {
	defer func() {
		if os.Getenv("GOTRACEBACK") != "" {
			return
		}
		switch cause := recover().(type) {
		case nil:
		case parallel.Panic:
			err = fmt.Errorf("panic%s: %v", placeOfPanic(cause.Stack), cause.Value)
		default:
			err = env.Panicked(cause)
		}
	}()
	return work()
}

var stackFrame = regexp.MustCompile(`(?m)^(\S+)\(.*\)\n\t(.*:\d+)`)

// placeOfPanic finds the function that panicked in the stack of another goroutine.
func placeOfPanic(stack []byte) string {
	_, below, _ := strings.Cut(string(stack), "\npanic(")
	for _, frame := range stackFrame.FindAllStringSubmatch(below, -1) {
		if !strings.HasPrefix(frame[1], "runtime.") {
			return fmt.Sprintf(" in %s (%s)", path.Base(frame[1]), path.Base(frame[2]))
		}
	}
	return ""
}
