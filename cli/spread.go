package cli

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/textfile"
	"github.com/dashgym/dashgym/train"
)

// This file has what a driver such as scripts/ray_driver.py needs to spread work over machines.

const maxJobBytes = 1 << 30

// A share is one of so many parts of some work, written as 2/8. It counts from 1.
type share struct{ number, of int }

func (s *share) Set(text string) error {
	if _, err := fmt.Sscanf(text+"\n", "%d/%d\n", &s.number, &s.of); err != nil || s.number < 1 || s.number > s.of || s.of > eval.MaxSeeds {
		return errors.New("want a part such as 2/8")
	}
	return nil
}

func (*share) String() string { return "" }
func (*share) Type() string   { return "I/N" }

func mergeCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "merge FILE",
		Short:   "Join the lines that eval --share --json has printed into one result",
		Example: "  dashgym eval GAME --share 1/2 --json > parts.jsonl\n  dashgym eval GAME --share 2/2 --json >> parts.jsonl\n  dashgym merge parts.jsonl",
		Args:    takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var parts []*eval.Result
			_, err := eachRecord(args[0], func(_ int, line []byte) error {
				parts = append(parts, new(eval.Result))
				return textfile.Unmarshal(line, parts[len(parts)-1])
			})
			if err != nil {
				return err
			}
			merged, err := eval.Merge(parts)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			warnOf(cmd.ErrOrStderr(), merged)
			return printJSON(cmd.OutOrStdout(), merged)
		},
	}
}

func collectCommand() *cobra.Command {
	part := share{1, 1}
	cmd := &cobra.Command{Use: "collect", Short: "Play a share of a job from train --delegate, from input to output", Hidden: true, Args: takes(0, 0)}
	cmd.Flags().Var(&part, "share", "the part to play")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		job, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), maxJobBytes))
		if err != nil {
			return err
		}
		result, err := train.Collect(job, part.number-1, part.of)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(result)
		}
		return err
	}
	return cmd
}

// delegateOver writes each job, and reads the result of each share. Each is its length in 8 bytes, and then its bytes.
func delegateOver(in io.Reader, out io.Writer, shares int) train.Delegate {
	return func(job []byte) (results [][]byte, err error) {
		if _, err := out.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(job))), job...)); err != nil {
			return nil, err
		}
		for range shares {
			var size int64
			var result bytes.Buffer
			if err = binary.Read(in, binary.LittleEndian, &size); err == nil {
				_, err = io.CopyN(&result, in, size)
			}
			if err != nil {
				return nil, fmt.Errorf("read a share of the rollout: %w", err)
			}
			results = append(results, result.Bytes())
		}
		return results, nil
	}
}
