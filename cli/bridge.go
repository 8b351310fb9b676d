package cli

import (
	"cmp"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/cli/internal/bridge"
	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/internal/command"
)

const maxBridgedGames = 65536

func bridgeCommand() *cobra.Command {
	var f command.AgentFlags
	var config bridge.Config
	var against string
	var allSeats bool
	var maxSteps int
	cmd := &cobra.Command{Use: "bridge GAME", Short: "Step games for the Python package", Hidden: true, Args: takes(1, 1)}
	flags := cmd.Flags()
	f.AddMoves(flags)
	flags.IntVar(&config.Games, "games", 1, "how many")
	flags.IntVar(&config.Workers, "workers", runtime.GOMAXPROCS(0), "threads")
	flags.StringSliceVar(&config.Views, "view", nil, "features, multi_hot, values, grid or window")
	flags.StringArrayVar(&config.Levels, "level", nil, "a seed, or the full path of a file, to draw levels from; may be repeated")
	flags.StringVar(&against, "against", "", "the `agent` on the other sides")
	flags.BoolVar(&allSeats, "all-seats", false, "give every side to the caller")
	flags.BoolVar(&config.BlankWaiting, "blank-waiting", false, "show nothing to the seats that are not acting")
	flags.StringVar(&config.Autoreset, "autoreset", bridge.SameStep, "SameStep, NextStep or Disabled")
	flags.IntVar(&maxSteps, "max-steps", 0, "cut episodes off here")
	config.Settings = addSettingsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if config.Game, err = lookupGame(args[0]); err != nil {
			return err
		}
		instance, err := config.Game.Make(config.Settings)
		switch {
		case err != nil:
			return usage(err)
		case config.Games < 1 || config.Games > maxBridgedGames:
			return usagef("%d games: want 1 to %d", config.Games, maxBridgedGames)
		case instance.Spec().Seats == 1 && against != "":
			return usagef("%s has one seat, so there is nobody to play against", args[0])
		case instance.Spec().Seats > 1 && !allSeats:
			c := contest.Of(config.Game)
			f.Settings = config.Settings
			opponent, err := c.OpenAgent(cmp.Or(against, c.Opponent()), f.Options(cmd.Context(), c))
			if err != nil {
				return err
			}
			config.Game = agents.Against(config.Game, opponent)
		}
		config.Game.MaxSteps = cmp.Or(maxSteps, config.Game.MaxSteps)
		return bridge.Serve(cmd.Context(), config, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return cmd
}
