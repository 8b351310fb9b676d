package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/lifter"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/view"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/textfile"
)

type lifterFlags struct {
	agentFlags
	agent, route, routeFile, records string
	seed                             uint64
	steps, json, printMap, quiet     bool
	settings                         env.Settings
}

func playLifterCommand() *cobra.Command {
	var f lifterFlags
	cmd := &cobra.Command{
		Use:   "lifter [MAP]",
		Short: "Play a mine by keyboard, score a route, or watch an agent",
		Args:  takes(0, 1),
		RunE:  f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.route, "route", "r", "", "score this `route`")
	flags.StringVar(&f.routeFile, "route-file", "", "score the route in this `file`")
	flags.BoolVar(&f.steps, "steps", false, "print the mine after every command")
	flags.StringVarP(&f.agent, "agent", "a", "", "watch a baseline, checkpoint or solver executable")
	f.add(flags)
	flags.Uint64VarP(&f.seed, "seed", "s", 1, "with no MAP, the mine to generate")
	f.settings = addSettingsFlag(cmd)
	flags.BoolVar(&f.printMap, "print-map", false, "only print the map file")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "give an agent's result without showing its game")
	flags.StringVar(&f.records, "records", "", "write the game's record to this `file`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	cmd.MarkFlagsMutuallyExclusive("route", "route-file", "agent", "print-map")
	cmd.MarkFlagsMutuallyExclusive("steps", "json")
	return cmd
}

func (f *lifterFlags) run(cmd *cobra.Command, args []string) error {
	game, err := lifter.Definition().New(f.settings)
	if err = cmp.Or(usage(err), f.check(), f.checkBudget(lifter.Name, f.agent)); err != nil {
		return err
	}
	if f.records != "" {
		if err := atomicfile.Probe(f.records); err != nil {
			return err
		}
	}
	level := env.Level{Seed: f.seed}
	if len(args) > 0 {
		if level, err = env.ReadLevel(args[0]); err != nil {
			return err
		}
	}
	if err := game.Reset(level); err != nil {
		return fmt.Errorf("%v: %w", level, err)
	}
	text, mine := game.(*lifter.Game).Map(), game.(*lifter.Game).Mine()
	var route []byte
	switch {
	case f.printMap:
		_, err = io.WriteString(cmd.OutOrStdout(), text)
		return err
	case f.agent != "":
		f.route, err = f.solve(cmd, level)
	case f.routeFile != "":
		route, err = textfile.Read(f.routeFile, maxRecordBytes)
		f.route = string(route)
	case !cmd.Flags().Changed("route"):
		f.route, err = playByKeyboard(cmd, mine)
	}
	if err != nil {
		return err
	}
	return f.report(cmd.OutOrStdout(), text, mine)
}

// solve returns the agent's route, having shown it if there is a terminal.
func (f *lifterFlags) solve(cmd *cobra.Command, level env.Level) (string, error) {
	game := lifter.Definition()
	f.stop = cmd.Context().Done()
	bot, _, err := f.openBot(f.agent, game, f.settings)
	if err != nil {
		return "", err
	}
	episode, err := eval.Local{Game: game, Settings: f.settings, Bot: bot, Record: true}.Play(cmd.Context(), level)
	if err != nil {
		return "", err
	}
	if episode.Error != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), harmless(episode.Error))
	}
	route := episode.Record.(lifter.Record).Route
	if f.quiet || f.json || f.steps || !isTerminal(cmd.OutOrStdout()) {
		return route, nil
	}
	record, _ := json.Marshal(episode.Record) // strings and numbers always can be
	terminal, err := openTerminal(cmd, false, "add --quiet")
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	return route, view.Watch(cmd.Context(), terminal, func() (env.Playback, error) { return game.Replay(record) }, 100*time.Millisecond)
}

func (f *lifterFlags) report(out io.Writer, text string, mine *lifter.Mine) error {
	route := lifter.ParseRoute(f.route)
	for i, command := range route {
		if mine.Outcome != lifter.Playing {
			route = route[:i]
			break
		}
		if mine.Step(command); f.steps {
			fmt.Fprintf(out, "%s: %s\n%s\n\n", lifter.RouteText(route[i:i+1]), mine.Draw().Caption, strings.Join(mine.Rows(), "\n"))
		}
	}
	record := lifter.NewRecord(text, lifter.RouteText(route), mine)
	if err := writeRecords(f.records, []any{record}); err != nil {
		return err
	}
	if f.json {
		return printJSON(out, record)
	}
	if !f.steps {
		fmt.Fprintln(out, strings.Join(mine.Rows(), "\n"))
	}
	_, err := fmt.Fprintf(out, "Route: %s\nOutcome: %s\nScore: %d\n", record.Route, record.Outcome, record.Score)
	return err
}

var lifterKeys = map[view.Key]lifter.Command{
	view.Left: lifter.Left, view.Right: lifter.Right, view.Up: lifter.Up, view.Down: lifter.Down,
	' ': lifter.Wait, 'w': lifter.Wait, 's': lifter.Shave, 'a': lifter.Abort,
}

func playByKeyboard(cmd *cobra.Command, start *lifter.Mine) (string, error) {
	terminal, err := openTerminal(cmd, false, "give --route or --agent")
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	return steer(cmd.Context(), terminal, start), nil
}

// steer returns the route that the user has played by the time they quit.
func steer(ctx context.Context, terminal *view.Terminal, start *lifter.Mine) string {
	var mine lifter.Mine
	var route []lifter.Command
	mine.CopyFrom(start)
	mine.Remember()
	for {
		terminal.Show(mine.Draw(), "  arrows move, space waits, s shaves, a aborts, u undoes, q quits")
		key := view.Quit
		select {
		case <-ctx.Done():
		case key = <-terminal.Keys:
		}
		switch command, isCommand := lifterKeys[key]; {
		case key == view.Quit:
			return lifter.RouteText(route)
		case key == 'u' && mine.Undo():
			route = route[:len(route)-1]
		case isCommand && mine.Outcome == lifter.Playing:
			mine.Step(command)
			route = append(route, command)
		}
	}
}
