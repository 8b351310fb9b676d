// Package command has what dashgym's commands share with the contests' own runners: flags, files of records, and text
// for the terminal.
package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

// ErrReported fails a command that has already said why.
var ErrReported = errors.New("already reported")

// Takes checks that a command has from least to most arguments.
func Takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > most && cmd.Flags().Changed("agent"):
			return fmt.Errorf("unexpected argument %q: --agent takes one agent here; usage: %s", args[most], cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		case len(args) < least:
			return fmt.Errorf("missing argument; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// PrintJSON writes a value as one line.
func PrintJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
