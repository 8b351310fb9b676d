package cli

import (
	"context"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env/poker"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/pokerbot"
)

func init() {
	contests[poker.Name] = contest{
		isBot: func(name string) bool { return strings.Contains(name, "://") },
		bot: func(name string, _ time.Duration) (eval.Bot, error) {
			bot, err := pokerbot.Open(name)
			return bot, usage(err)
		},
		serve: func(ctx context.Context, bot exported) error { return pokerbot.Serve(ctx, bot.policy, os.Stderr) },
		play:  playPokerCommand,
	}
}

func playPokerCommand() *cobra.Command {
	var f tableFlags
	cmd := &cobra.Command{
		Use:   "poker AGENT|URL [COPIES] ...",
		Short: "Deal games among HTTP bots and agents, and add up their points",
		Args:  takes(1, math.MaxInt),
	}
	f.add(cmd)
	cmd.Flags().IntVarP(&f.games, "games", "n", 100, "games to play")
	cmd.Flags().IntVar(&f.workers, "workers", runtime.GOMAXPROCS(0), "games played at once")
	settings := addSettingsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		names, err := withCopies(args)
		switch settings["seats"] = strconv.Itoa(len(names)); {
		case err != nil:
			return err
		case len(names) < 2 || len(names) > poker.MaxSeats:
			return usagef("a table takes 2 to %d players, not %d", poker.MaxSeats, len(names))
		case f.games < 1 || f.games > eval.MaxSeeds || f.workers < 1 || f.workers > 1024:
			return usagef("want --games from 1 to %d and --workers from 1 to 1024", eval.MaxSeeds)
		}
		return f.openAndPlay(cmd, eval.Match{Game: poker.Definition(), Settings: settings}, names)
	}
	return cmd
}
