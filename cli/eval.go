package cli

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/parallel"
	"github.com/dashgym/dashgym/internal/suggest"
)

type evalFlags struct {
	agentFlags
	agents, levels []string
	seeds, records string
	realtime, node string
	against        string
	share          share
	roundRobin     bool
	history, json  bool
	workers        int
	settings       env.Settings
}

func evalCommand() *cobra.Command {
	var f evalFlags
	cmd := &cobra.Command{
		Use:   "eval GAME",
		Short: "Score agents on fixed levels",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(f.levels) > 0 && len(args) > 0 { // --levels a b c
				return nil
			}
			return takes(1, 1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			f.levels = append(f.levels, args[1:]...)
			return f.run(cmd, args[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.agents, "agent", "a", []string{checkpoints.PretrainedName},
		"a baseline, checkpoint, run directory or bot; repeat it to compare each with the first")
	flags.BoolVar(&f.history, "history", false, "score every earlier checkpoint that each run has kept")
	flags.StringVar(&f.against, "against", "", "the `agent` on all the other sides (default the first opponent in training)")
	flags.BoolVar(&f.roundRobin, "round-robin", false, "have each agent meet each other, and rate them")
	f.add(flags)
	flags.Int64Var(&f.nodes, "nodes", 0, "limit the search by nodes instead of time, which makes it repeatable")
	flags.StringVar(&f.seeds, "seeds", "", "official[:N], validation[:N] or a `list` such as 1-200,305 (default official, or else 1-100)")
	flags.StringArrayVar(&f.levels, "levels", nil, "level `files` to play instead")
	f.settings = addSettingsFlag(cmd)
	flags.StringVar(&f.realtime, "realtime", "", "play against the contest's `clock`: wall, or virtual to skip idle time")
	flags.Lookup("realtime").NoOptDefVal = "wall"
	flags.StringVar(&f.node, "node", "", "the Node.js `program` for JavaScript bots (default node)")
	flags.StringVar(&f.records, "records", "", "write each game's record to this `file`, one a line")
	flags.Var(&f.share, "share", "play only this part of the levels, for merge to join")
	flags.IntVar(&f.workers, "workers", runtime.GOMAXPROCS(0), "levels played at once")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	cmd.MarkFlagsMutuallyExclusive("seeds", "levels")
	cmd.MarkFlagsMutuallyExclusive("round-robin", "against")
	cmd.MarkFlagsMutuallyExclusive("round-robin", "records")
	return cmd
}

func (f *evalFlags) run(cmd *cobra.Command, name string) error {
	game, err := lookupGame(name)
	if err != nil {
		return err
	}
	f.stop = cmd.Context().Done()
	if err := f.checkFlags(game); err != nil {
		return err
	}
	levels, err := f.readLevels(game)
	if err != nil {
		return err
	}
	if f.share.of > 0 {
		from, to := parallel.Share(len(levels), f.share.of, f.share.number-1)
		if levels = levels[from:to]; from == to && f.json {
			return nil // more shares than levels
		}
	}
	entries, err := f.entries(game)
	if err != nil {
		return err
	}
	if f.roundRobin {
		return f.runRoundRobin(cmd, game, entries, levels)
	}
	if f.records != "" {
		if err := atomicfile.Probe(f.records); err != nil {
			return err
		}
	}

	results := make([]*eval.Result, len(entries))
	for i, e := range entries {
		counted, done := countLevels(cmd.ErrOrStderr(), e.contestant, len(levels))
		results[i], err = eval.Run(cmd.Context(), counted, levels, f.workers)
		if done(); err != nil {
			return err
		}
		results[i].Game, results[i].Agent, results[i].Method = game.Name, e.name, e.method
		if results[i].Versus != nil {
			results[i].Against = f.against
		}
		if len(f.settings) == 0 {
			results[i].Place = eval.Place(game, levels, results[i].Total)
		}
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), newReport(results))
	} else {
		err = printResults(cmd.OutOrStdout(), game, results)
	}
	return errors.Join(err, writeRecords(f.records, recordsOf(results)))
}

func (f *evalFlags) checkFlags(game env.Definition) error {
	clocks := []string{"wall", "virtual"}
	switch {
	case f.workers < 1 || f.workers > 1024:
		return usagef("--workers is %d: want 1 to 1024", f.workers)
	case f.flags.Changed("realtime") && !slices.Contains(clocks, f.realtime):
		return usage(suggest.Unknown("clock", f.realtime, clocks))
	case f.realtime != "" && contests[game.Name].realtime == nil:
		return usagef("%s is not played in real time", game.Name)
	}
	instance, err := game.New(f.settings)
	if err != nil {
		return usage(err)
	}
	if spec := instance.Spec(); spec.Seats > spec.TeamSize() {
		f.against = cmp.Or(f.against, usualOpponent(game))
	} else if f.against != "" || f.roundRobin {
		return usagef("%s has one side here, so there is nobody to play against", game.Name)
	}
	names := append([]string{f.against}, f.agents...)
	return cmp.Or(f.check(), f.checkBudget(game.Name, names...), suitBots(game.Name, f.settings, names...))
}

// readLevels also tries each level file, so that a bad one is found before any is played.
func (f *evalFlags) readLevels(game env.Definition) ([]env.Level, error) {
	if len(f.levels) == 0 {
		if !f.flags.Changed("seeds") {
			if f.seeds = "official"; len(game.OfficialSeeds) == 0 {
				f.seeds = "1-100"
			}
		}
		levels, err := eval.ParseSeeds(f.seeds, game)
		return levels, usage(err)
	}
	instance, err := game.New(f.settings)
	if err != nil {
		return nil, err
	}
	levels := make([]env.Level, len(f.levels))
	for i, path := range f.levels {
		if levels[i], err = env.ReadLevel(path); err != nil {
			return nil, err
		}
		if err := instance.Reset(levels[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return levels, nil
}

func recordsOf(results []*eval.Result) (records []any) {
	for _, result := range results {
		for _, episode := range result.Episodes {
			records = append(records, episode.Record)
		}
	}
	return records
}
