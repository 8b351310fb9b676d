package command

import (
	"errors"
	"math/big"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// ReadNumbersAsTyped lets every whole-number flag of a command and its subcommands take forms such as 1e6, and has
// every numeric flag say what to type when it cannot read a value.
func ReadNumbersAsTyped(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch flag.Value.Type() {
		case "int", "int32", "int64", "uint", "uint32", "uint64", "intSlice", "int64Slice":
			flag.Value = wholeFlag{flag.Value}
		case "float32", "float64":
			flag.Value = realFlag{flag.Value}
		}
	})
	for _, sub := range cmd.Commands() {
		ReadNumbersAsTyped(sub)
	}
}

type wholeFlag struct{ pflag.Value }

func (f wholeFlag) Set(text string) error {
	items := []string{text}
	if strings.HasSuffix(f.Type(), "Slice") {
		items = strings.Split(text, ",")
	}
	for i, item := range items {
		// This precision holds every 64-bit number exactly, and keeps 1e999999999 cheap.
		number, _, err := big.ParseFloat(strings.TrimSpace(item), 0, 128, big.ToZero)
		if err != nil || !number.IsInt() || number.Acc() != big.Exact && number.MantExp(nil) <= 64 {
			return errors.New("want a whole number, such as 64 or 1e6")
		}
		if number.MantExp(nil) > 64 {
			return errors.New("the number is out of range")
		}
		items[i] = number.Text('f', 0)
	}
	if f.Value.Set(strings.Join(items, ",")) != nil {
		return errors.New("the number is out of range")
	}
	return nil
}

// String is how the help shows a default, which for an empty list should be none.
func (f wholeFlag) String() string {
	if text := f.Value.String(); text != "[]" {
		return text
	}
	return ""
}

type realFlag struct{ pflag.Value }

func (f realFlag) Set(text string) error {
	if f.Value.Set(strings.TrimSpace(text)) != nil {
		return errors.New("want a number, such as 0.5 or 3e-4")
	}
	return nil
}
