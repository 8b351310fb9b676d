package cli

import (
	"bufio"
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/ltg"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/ltgbot"
)

func init() {
	contests[ltg.Name] = contest{
		isBot: isProgram,
		bot: func(name string, thinking time.Duration) (eval.Bot, error) {
			return ltgbot.Open(name, cmp.Or(thinking, ltgbot.ContestTime))
		},
		timed:       true,
		botSettings: env.Settings{"openings": "0", "prepared": "0"},
		serve:       serveLTG,
		play:        playLTGCommand,
	}
}

func serveLTG(ctx context.Context, bot exported) error {
	if len(bot.args) != 1 || bot.args[0] != "0" && bot.args[0] != "1" {
		return usagef("give one argument: 0 to move first, or 1")
	}
	return ltgbot.Serve(bot.policy, bot.settings, int(bot.args[0][0]-'0'), &contextReader{ctx, os.Stdin}, os.Stdout)
}

func playLTGCommand() *cobra.Command {
	var f tableFlags
	cmd := &cobra.Command{
		Use:   "ltg FIRST SECOND",
		Short: "Referee a match between agents, contest executables, or " + personName + " at the keyboard",
		Args:  takes(2, 2),
	}
	f.add(cmd)
	cmd.Flags().Float64Var(&f.budget, "budget", ltgbot.ContestTime.Seconds(), "the `seconds` that an executable has for a move")
	settings := addSettingsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if slices.Contains(names, personName) {
			settings["openings"] = cmp.Or(settings["openings"], "0")
		}
		f.person = ltgbot.Person{In: bufio.NewScanner(interruptible(cmd)), Out: cmd.ErrOrStderr()}
		return f.openAndPlay(cmd, eval.Match{Game: ltg.Definition(), Settings: settings}, names)
	}
	return cmd
}
