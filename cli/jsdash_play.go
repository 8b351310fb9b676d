package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/eval/jsbot"
	"github.com/dashgym/dashgym/eval/view"
	"github.com/dashgym/dashgym/internal/atomicfile"
)

func (f *runnerFlags) run(cmd *cobra.Command) error {
	if err := f.checkFlags(); err != nil {
		return err
	}
	stdout, stderr := cmd.OutOrStdout(), cmd.ErrOrStderr()
	match, err := f.newMatch()
	if err != nil {
		return err
	}
	if f.dump != "" {
		return atomicfile.Write(f.dump, []byte(strings.Join(match.Log.Cave, "\n")+"\n"))
	}
	if match.Log.Error != nil { // a replayed game that ended so has no score to show
		fmt.Fprintln(stderr, harmless(strings.Join(match.Log.Error, "\n")))
		return errReported
	}
	if f.log != "" {
		if err := atomicfile.Probe(f.log); err != nil {
			return err
		}
	}
	if err := f.play(cmd.Context(), match, stdout, stderr); err != nil {
		return err
	}
	printClosingLines(stdout, stderr, match.Log)
	if f.log != "" {
		text, err := json.MarshalIndent(match.Log, "", "    ")
		if err == nil {
			err = atomicfile.Write(f.log, append(text, '\n'))
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(stdout, "Log written to %s\n", f.log)
	}
	if match.Log.Outcome == jsdash.OutcomeError {
		return errReported
	}
	return nil
}

func (f *runnerFlags) newMatch() (*jsbot.Match, error) {
	match := &jsbot.Match{Clock: jsbot.WallClock{}, MaxSpeed: f.maxSpeed, Patient: f.inProcess}
	if f.replay == "" {
		log, game, err := f.newLog()
		if err != nil {
			return nil, err
		}
		match.Log, match.World = log, game.World()
		return match, nil
	}
	record, err := findRecord(jsdash.Definition(), f.replay, 1)
	if err != nil {
		return nil, err
	}
	if match.Log, err = jsdash.ParseLog(record); err != nil {
		return nil, err
	}
	if match.World, err = match.Log.Start(); err != nil {
		return nil, err
	}
	fps, err := f.pace(cmp.Or(match.Log.FPS, jsdash.DefaultFPS))
	match.Log.Cave = match.World.Rows()
	match.Log.SetPace(fps)
	return match, err
}

func (f *runnerFlags) play(ctx context.Context, match *jsbot.Match, stdout, stderr io.Writer) error {
	drawn := !f.quiet && isTerminal(stdout)
	// What a bot prints would spoil the picture, so it is held back until the game is over.
	var held strings.Builder
	output := stderr
	if drawn {
		output = &held
		defer func() { fmt.Fprint(stderr, harmless(held.String())) }()
	}
	starter, err := f.starter(match.Log, output)
	if err != nil {
		return err
	}
	if starter == nil && (!drawn || !isTerminal(os.Stdin)) {
		return usagef("keyboard play needs a terminal, and no --quiet; or give --ai or --agent")
	}
	if starter != nil {
		bot, err := starter.Start(ctx)
		if err != nil {
			return err
		}
		defer bot.Close()
		match.Bot = bot
	}
	if !drawn {
		if f.replay != "" { // nobody is watching
			match.Clock = &jsbot.VirtualClock{Clock: match.Clock}
		}
		match.Play(ctx)
		return nil
	}
	terminal, err := view.OpenTerminal(f.noColor)
	if err != nil {
		return err
	}
	defer terminal.Close()
	jsbot.PlayOnTerminal(ctx, match, terminal)
	return nil
}

// starter returns who plays, or nil for the keyboard, and notes it in the log.
func (f *runnerFlags) starter(log *jsdash.Log, output io.Writer) (jsbot.Starter, error) {
	log.Controller, log.Script = "script", f.ai+f.agent
	switch {
	case f.replay != "":
		return jsbot.Recording(log.Commands), nil
	case f.ai != "":
		script := jsbot.Script{Path: f.ai, Node: f.node, Unsafe: f.unsafe || f.inProcess, Output: output}
		return script, script.Check()
	case f.agent != "":
		agent, _, err := f.open(f.agent, jsdash.Definition(), nil, time.Duration(log.Interval*float64(time.Millisecond)))
		return jsbot.Native{Agent: agent}, err
	}
	log.Controller = "keyboard"
	return nil, nil
}

// printClosingLines ends a game in the words of the contest's runner, which scripts may read.
func printClosingLines(stdout, stderr io.Writer, log *jsdash.Log) {
	if log.Outcome == jsdash.OutcomeError {
		fmt.Fprintln(stderr, harmless(strings.Join(log.Error, "\n")))
	} else {
		fmt.Fprintln(stdout, map[string]string{
			jsdash.OutcomeGameOver:    "Game over",
			jsdash.OutcomeQuit:        "Game ended by the player",
			jsdash.OutcomeInterrupted: "Game interrupted",
		}[log.Outcome])
		printTotals(stdout, log)
	}
	if log.CaveSource == "file" {
		fmt.Fprintf(stdout, "Cave: %s\n", harmless(log.CaveFile))
	} else if log.Seed != nil {
		fmt.Fprintf(stdout, "Cave: seed %d\n", *log.Seed)
	}
}

func printTotals(out io.Writer, log *jsdash.Log) {
	counter := func(name string, count int) {
		if count > 0 {
			fmt.Fprintf(out, "%s: %d\n", name, count)
		}
	}
	fmt.Fprintf(out, "Score: %d\n", log.Score)
	counter("Diamonds collected", log.DiamondsCollected)
	counter("Butterflies killed", log.ButterfliesKilled)
	counter("Hot streaks", log.Streaks)
	counter("Longest streak", log.LongestStreak)
	fmt.Fprintf(out, "Duration: %d frames", log.DurationFrames)
	if log.Interval > 0 {
		fmt.Fprintf(out, ", %v seconds", log.DurationTime)
	}
	fmt.Fprintln(out)
}
