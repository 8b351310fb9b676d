package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/eval/view"
)

// openTerminal takes over the terminal. If there is none, its error advises what to do instead.
func openTerminal(cmd *cobra.Command, plain bool, instead string) (*view.Terminal, error) {
	if !isTerminal(cmd.OutOrStdout()) {
		return nil, usagef("the output is not a terminal: %s", instead)
	}
	return view.OpenTerminal(plain)
}

// interruptible returns the command's input, made to end when the command is interrupted. It reads nothing until asked.
func interruptible(cmd *cobra.Command) io.Reader {
	return &contextReader{cmd.Context(), cmd.InOrStdin()}
}

type contextReader struct {
	ctx context.Context
	in  io.Reader
}

func (r *contextReader) Read(into []byte) (int, error) {
	var n int
	buffer, done := make([]byte, len(into)), make(chan error, 1)
	go func() {
		var err error
		n, err = r.in.Read(buffer)
		done <- err
	}()
	select {
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	case err := <-done:
		return copy(into, buffer[:n]), err
	}
}

// A harmlessWriter passes on a bot's text as [harmless] does.
type harmlessWriter struct{ out io.Writer }

func (w harmlessWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.out, harmless(string(text)))
	return len(text), err
}
