// Package command has what dashgym's commands share with the contests' own runners: flags, files of records, and text
// for the terminal.
package command

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/usage"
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
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := line.Bytes()
	if bytes.IndexByte(text, 0x7f) >= 0 || bytes.IndexByte(text, 0xc2) >= 0 { // one of them is in each rare control
		text = rareControls.ReplaceAllFunc(text, func(control []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(control)[0]) })
	}
	_, err := Raw(out).Write(text)
	return err
}

// rareControls are the control characters that package json does not escape.
var rareControls = regexp.MustCompile(`[\x7f-\x9f]`)

// Protect refuses outputs, "" aside, that cannot be written or would destroy one of the inputs.
func Protect(outputs []string, inputs ...string) error {
	for _, path := range outputs {
		if path == "" {
			continue
		}
		if err := atomicfile.CheckOutput(path, inputs...); err != nil {
			return usage.Wrap(err)
		}
		if err := atomicfile.Probe(path); err != nil {
			return err
		}
	}
	return nil
}

// Warn prints remarks that a result should not be read without.
func Warn(stderr io.Writer, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "dashgym: warning:", OneLine(warning))
	}
}
