package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval/view"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/textfile"
)

const maxRecordsBytes = 512 << 20

type replayFlags struct {
	json, noColor    bool
	out              string
	record, from, to int
	fps              float64
}

func replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay GAME FILE",
		Short: "Play records again: in the terminal, as a GIF, or to JSON",
		Args:  takes(2, 2),
		RunE:  func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0], args[1]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.json, "json", false, "print a line of results for each record")
	flags.StringVarP(&f.out, "out", "o", "", "draw a record into this .gif `file`")
	flags.IntVar(&f.record, "record", 1, "which of the file's records to show")
	flags.IntVar(&f.from, "from", 0, "the first `step` of the GIF")
	flags.IntVar(&f.to, "to", 0, "the last `step` of the GIF (default the record's last)")
	flags.Float64Var(&f.fps, "fps", 10, "steps shown in a second")
	flags.BoolVarP(&f.noColor, "no-color", "C", false, "use no colours in the terminal")
	cmd.MarkFlagsMutuallyExclusive("json", "out")
	cmd.MarkFlagsMutuallyExclusive("json", "record")
	return cmd
}

func (f *replayFlags) run(cmd *cobra.Command, name, path string) error {
	game, err := lookupGame(name)
	switch {
	case err != nil:
		return err
	case game.Replay == nil:
		return usagef("%s keeps no records", game.Name)
	case f.json:
		return printReplays(cmd.Context(), cmd.OutOrStdout(), game, path)
	case f.out != "" && !strings.EqualFold(filepath.Ext(f.out), ".gif"):
		return usagef("--out is %q: want a file that ends in .gif", f.out)
	case !(f.fps >= 0.01 && f.fps <= 1000):
		return usagef("--fps is %v: want 0.01 to 1000", f.fps)
	case f.record < 1:
		return usagef("--record is %d, but records count from 1", f.record)
	case f.from < 0 || f.to != 0 && f.to <= f.from:
		return usagef("--from %d and --to %d are not a range of steps", f.from, f.to)
	}
	record, err := findRecord(game, path, f.record)
	if err != nil {
		return err
	}
	open := func() (env.Playback, error) { return game.Replay(record) }
	interval := time.Duration(float64(time.Second) / f.fps)
	if f.out != "" {
		return f.drawGIF(cmd.OutOrStdout(), open, interval)
	}
	if !isTerminal(cmd.OutOrStdout()) {
		return usagef("the output is not a terminal: add --json or --out FILE.gif")
	}
	terminal, err := view.OpenTerminal(f.noColor)
	if err != nil {
		return err
	}
	defer terminal.Close()
	return view.Watch(cmd.Context(), terminal, open, interval)
}

func (f *replayFlags) drawGIF(stdout io.Writer, open func() (env.Playback, error), interval time.Duration) error {
	playback, err := open()
	if err != nil {
		return err
	}
	for step := range f.from {
		if !playback.Next() {
			return usagef("--from is %d, but the record has %d steps", f.from, step)
		}
	}
	animation, err := view.GIF(playback, interval, max(0, f.to-f.from))
	if err != nil {
		return err
	}
	if err := atomicfile.Write(f.out, animation); err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Wrote %s.\n", f.out)
	return nil
}

// eachRecord visits the records of a file, and returns how many there are, which is at least one.
func eachRecord(path string, visit func(number int, record []byte) error) (count int, err error) {
	text, err := textfile.Read(path, maxRecordsBytes)
	if err != nil {
		return 0, err
	}
	err = textfile.EachJSON(text, func(record []byte) error {
		count++
		return visit(count, record)
	})
	if err == nil && count == 0 {
		err = errors.New("there is no record in it")
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return count, nil
}

// findRecord returns one record of a file, having checked that it can be replayed.
func findRecord(game env.Definition, path string, want int) (found []byte, err error) {
	count, err := eachRecord(path, func(number int, record []byte) (err error) {
		if number == want {
			found = record
			_, err = game.Replay(record)
		}
		return err
	})
	if err == nil && found == nil {
		err = usagef("%s has no record %d: its last is %d", path, want, count)
	}
	return found, err
}

func printReplays(ctx context.Context, stdout io.Writer, game env.Definition, path string) error {
	out := bufio.NewWriter(stdout)
	_, err := eachRecord(path, func(_ int, record []byte) error {
		playback, err := game.Replay(record)
		if err != nil {
			return err
		}
		for playback.Next() {
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		return printJSON(out, playback.Result())
	})
	return errors.Join(err, out.Flush())
}
