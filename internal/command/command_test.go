package command

import (
	"strconv"
	"testing"

	"github.com/spf13/cobra"
)

func FuzzWholeNumbers(f *testing.F) {
	for _, text := range []string{"1e6", "-0", "010", "0x1f", "1_000", "2.5e1", "100e-2", "1.5", "1e-999999999", "1e999999999", "Inf", "9223372036854775807"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var cmd cobra.Command
		got := cmd.Flags().Int64("n", 0, "")
		ReadNumbersAsTyped(&cmd)
		err := cmd.Flags().Set("n", text)
		if want, plainErr := strconv.ParseInt(text, 10, 64); plainErr == nil && (err != nil || *got != want) {
			t.Errorf("%q is read as %d, %v", text, *got, err)
		}
		if want, realErr := strconv.ParseFloat(text, 64); err == nil && realErr == nil && float64(*got) != want {
			t.Errorf("%q is read as %d", text, *got)
		}
	})
}

func TestOnlyWholeNumbersAreTaken(t *testing.T) {
	for text, want := range map[string]string{"2.5e1": "25", "100e-2": "1", "0x1f": "31", "1_000": "1000", "1.5": "", "1e-99": "", "1.0000000000000000000000000000000000000000000001": "", "Inf": "", "": ""} {
		var cmd cobra.Command
		got := cmd.Flags().Int("n", 0, "")
		ReadNumbersAsTyped(&cmd)
		if err := cmd.Flags().Set("n", text); (err == nil) != (want != "") || err == nil && strconv.Itoa(*got) != want {
			t.Errorf("%q is read as %d, %v", text, *got, err)
		}
	}
}
