package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
)

func playCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "play GAME",
		Short: "Run a game as its contest's runner did",
		// cobra comes here only if GAME is none of the subcommands, whose flags this command does not know.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Args:               takes(1, math.MaxInt),
		RunE: func(_ *cobra.Command, args []string) error {
			if _, err := lookupGame(args[0]); err != nil {
				return err
			}
			return usagef("%s has no runner", args[0])
		},
	}
	for _, name := range env.Names() {
		if play := contests[name].play; play != nil {
			cmd.AddCommand(play())
		}
	}
	return cmd
}
