// Package cli is the dashgym command line. A program that registers a game of its own and calls [Main] gets every
// command for that game too.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

// Main carries out the program's arguments, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A later signal ends the program at once. One that comes straight away does not: timeout(1) sends two.
	context.AfterFunc(ctx, func() { time.AfterFunc(500*time.Millisecond, stop) })
	if was, err := runExported(ctx); err != nil {
		if fmt.Fprintln(os.Stderr, err); errors.As(err, new(usageError)) {
			os.Exit(2)
		}
		os.Exit(1)
	} else if was {
		os.Exit(0)
	}
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run carries out a command line and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "dashgym",
		Short:         "Train, evaluate and export agents for programming-contest games",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(trainCommand(), evalCommand(), exportCommand(), plotCommand(), playCommand(),
		replayCommand(), inspectCommand(), benchCommand(), gamesCommand(), mergeCommand(), collectCommand(), bridgeCommand())
	accepted := false // whatever fails before this is set, cobra has found wrong with the call
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		accepted = err == nil
		return err
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "dashgym:", strings.Join(strings.Fields(err.Error()), " "))
	if !accepted || errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// errReported fails a command that has already said why.
var errReported = errors.New("already reported")

// A usageError is a wrong call, as opposed to a failure of a right one.
type usageError struct{ error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// takes checks that a command has from least to most arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > most {
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		if len(args) < least {
			return fmt.Errorf("missing argument; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
