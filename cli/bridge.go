package cli

import (
	"cmp"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/cli/internal/bridge"
	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/command"
)

const maxBridgedGames = 65536

func bridgeCommand() *cobra.Command {
	var f command.AgentFlags
	var config env.VectorConfig
	var view, against string
	cmd := &cobra.Command{Use: "bridge GAME", Short: "Step games for the Python package", Hidden: true, Args: takes(1, 1)}
	f.AddMoves(cmd.Flags())
	cmd.Flags().IntVar(&config.Games, "games", 1, "how many")
	cmd.Flags().IntVar(&config.Workers, "workers", runtime.GOMAXPROCS(0), "threads")
	cmd.Flags().StringVar(&view, "view", "features", "features, multi_hot or grid")
	cmd.Flags().StringVar(&against, "against", "", "the `agent` on the other sides")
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
		case instance.Spec().Seats > 1:
			c := contest.Of(config.Game)
			f.Settings = config.Settings
			opponent, err := c.OpenAgent(cmp.Or(against, c.Opponent()), f.Options(cmd.Context(), c))
			if err != nil {
				return err
			}
			config.Game = agents.Against(config.Game, opponent)
		}
		return bridge.Serve(config, view, interruptible(cmd), cmd.OutOrStdout())
	}
	return cmd
}
