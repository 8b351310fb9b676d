package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/command"
	"github.com/dashgym/dashgym/train"
)

type trainFlags struct {
	out, configFile  string
	resume, json     bool
	delegate         int
	settings, ranges env.Settings
	config           train.Config // where flags are parsed to; only those that were given count
}

func trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:     "train GAME",
		Short:   "Train an agent",
		Long:    "Train an agent. A game may have defaults of its own in place of those below: see dashgym games GAME.",
		Example: "  dashgym train GAME --minutes 10\n  dashgym train GAME --resume --steps 1e8\n  dashgym train GAME --inputs values,grid --memory 64 --out runs/raw",
		Args:    takes(1, 1),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.out, "out", "o", "", "the run's `directory` (default runs/GAME)")
	flags.BoolVar(&f.resume, "resume", false, "go on with the run in that directory, or start it if there is none")
	f.addSettings(cmd)
	flags.BoolVar(&f.json, "json", false, "print one JSON object at the end")
	flags.IntVar(&f.delegate, "delegate", 0, "hand each rollout to a driver on standard output, in this many `shares`")
	_ = flags.MarkHidden("delegate")
	return cmd
}

// addSettings adds the flags that settle reads.
func (f *trainFlags) addSettings(cmd *cobra.Command) {
	f.config = train.DefaultConfig(env.Definition{})
	f.config.Curriculum = "" // its default depends on the game
	cmd.Flags().StringVar(&f.configFile, "config", "", "a JSON `file` of settings; flags override it")
	f.settings = addSettingsFlag(cmd)
	addConfigFlags(cmd.Flags(), &f.config)
	f.ranges = command.AddRanges(cmd)
	cmd.MarkFlagsMutuallyExclusive("steps", "minutes")
	for _, layers := range []string{"hidden", "inputs", "memory", "network"} {
		cmd.MarkFlagsMutuallyExclusive("from", layers)
	}
}

func flagName(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return strings.ReplaceAll(key, "_", "-")
}

// addConfigFlags gives a flag to every setting that has a help text.
func addConfigFlags(flags *pflag.FlagSet, config *train.Config) {
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		name, help := flagName(field), field.Tag.Get("help")
		if help == "" {
			continue
		}
		switch p := value.Addr().Interface().(type) {
		case *string:
			flags.StringVar(p, name, *p, help)
		case *bool:
			flags.BoolVar(p, name, *p, help)
		case *int:
			flags.IntVar(p, name, *p, help)
		case *int64:
			flags.Int64Var(p, name, *p, help)
		case *uint64:
			flags.Uint64VarP(p, name, name[:1], *p, help)
		case *float64:
			flags.Float64Var(p, name, *p, help)
		case *[]string:
			flags.StringSliceVar(p, name, *p, help)
		case *[]int:
			flags.IntSliceVar(p, name, *p, help)
		}
	}
}

// settle returns the run's settings: the user's, over the defaults or over those of the run being resumed.
func (f *trainFlags) settle(flags *pflag.FlagSet, game env.Definition) (train.Config, error) {
	if f.resume {
		saved, err := train.SavedConfig(f.out, game)
		if err != nil {
			return saved, err
		}
		return f.layOver(saved, flags, game)
	}
	// The defaults depend on two of the user's settings, so those are read first.
	defaults := train.DefaultConfig(game)
	config, err := f.layOver(defaults, flags, game)
	if config.Algo == defaults.Algo && config.From == "" {
		return config, err
	}
	if defaults = train.DefaultConfigFor(game, config.Algo); config.From != "" {
		defaults = defaults.FineTuning()
	}
	return f.layOver(defaults, flags, game)
}

// layOver lays the config file, and then the flags, over the settings.
func (f *trainFlags) layOver(config train.Config, flags *pflag.FlagSet, game env.Definition) (train.Config, error) {
	if f.configFile != "" {
		if err := config.Read(f.configFile); err != nil {
			return config, usage(err)
		}
	}
	if flags.Changed("steps") || flags.Changed("minutes") {
		config.Steps, config.Minutes = 0, 0
	}
	for field, value := range reflect.ValueOf(f.config).Fields() {
		if field.Tag.Get("help") != "" && flags.Changed(flagName(field)) {
			reflect.ValueOf(&config).Elem().FieldByIndex(field.Index).Set(value)
		}
	}
	config.Set = config.Set.With(f.settings)
	if len(f.ranges) > 0 {
		if config.Ranges = f.ranges; config.Curriculum != "ranges" && config.Curriculum != "learnability" {
			return config, usagef("--range needs --curriculum learnability or --curriculum ranges")
		}
	}
	err := config.Check(game)
	if err != nil && f.configFile != "" {
		err = fmt.Errorf("%s, with any flags over it: %w", f.configFile, err)
	}
	return config, usage(err)
}

func (f *trainFlags) run(cmd *cobra.Command, name string) error {
	game, err := lookupGame(name)
	if err != nil {
		return err
	}
	if f.out == "" {
		f.out = filepath.Join("runs", strings.NewReplacer(":", "-", "/", "-").Replace(game.Name)) // as in gym:ALE/Pong-v5
	}
	stderr := cmd.ErrOrStderr()
	if f.resume && !train.Exists(f.out) {
		fmt.Fprintf(stderr, "%s holds no run to resume, so a new one starts\n", f.out)
		f.resume = false
	}
	config, err := f.settle(cmd.Flags(), game)
	if err != nil {
		return err
	}
	open := train.Create
	if f.resume {
		open = train.Resume
	}
	run, err := open(f.out, game, config)
	if err != nil {
		return err
	}
	defer run.Close()
	if f.delegate > 0 {
		run.Delegate(delegateOver(cmd.InOrStdin(), command.Raw(cmd.OutOrStdout()), f.delegate))
		cmd.SetOut(stderr)
	}
	if start := run.Progress(); start.Done >= 1 {
		fmt.Fprintf(stderr, "%s has spent its budget, in %s steps and %.1f minutes: give more --steps or --minutes to go on\n",
			f.out, commas(float64(start.Steps)), start.Seconds/60)
		return f.printResult(cmd, game, start, nil)
	}

	display := newProgressDisplay(stderr, run.Progress())
	err = run.Train(cmd.Context(), display.show)
	display.close()
	end := run.Progress()
	again := fmt.Sprintf("%s train %s --out %s --resume", shellWord(programName), shellWord(game.Name), shellWord(f.out))
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped and saved at step %d; go on with: %s", end.Steps, again)
	case errors.Is(err, train.ErrDirectoryGone):
		return err
	case err != nil:
		return fmt.Errorf("%w; the last good checkpoint is kept in %s", err, f.out)
	}
	return f.printResult(cmd, game, end, display.validation)
}

// printResult ends a run. The validation score is nil if the run had ended already.
func (f *trainFlags) printResult(cmd *cobra.Command, game env.Definition, end train.Progress, validation *float64) error {
	out := cmd.OutOrStdout()
	if f.json {
		return printJSON(out, struct {
			Game       string   `json:"game"`
			Run        string   `json:"run"`
			Steps      int64    `json:"steps"`
			Seconds    float64  `json:"seconds"`
			Validation *float64 `json:"validation_score,omitempty"`
		}{game.Name, f.out, end.Steps, end.Seconds, validation})
	}
	if validation != nil {
		fmt.Fprintf(out, "Trained for %s steps in %.1f minutes; the last validation score was %s.\n",
			commas(float64(end.Steps)), end.Seconds/60, figure(*validation))
		fmt.Fprintf(out, "Score it with: %s eval %s --agent %s\n", shellWord(programName), shellWord(game.Name), command.AgentWord(game.Name, f.out))
	}
	return nil
}
