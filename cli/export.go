package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/cli/internal/payload"
	"github.com/dashgym/dashgym/internal/atomicfile"
)

func exportCommand() *cobra.Command {
	var f agentFlags
	var agent, out, runtime string
	cmd := &cobra.Command{
		Use:   "export GAME --out FILE",
		Short: "Write an agent as a bot that the contest would have accepted",
		Args:  takes(1, 1),
	}
	cmd.Flags().StringVarP(&agent, "agent", "a", checkpoints.PretrainedName, "a checkpoint or a run directory")
	cmd.Flags().StringVarP(&out, "out", "o", "", "the bot's `file`")
	cmd.Flags().StringVar(&runtime, "runtime", "", "for an executable bot, a dashgym `program` built for the system that is to run it")
	f.add(cmd.Flags())
	settings := addSettingsFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		game, err := lookupGame(args[0])
		if err != nil {
			return err
		}
		contest := contests[game.Name]
		switch {
		case contest.export == nil && contest.serve == nil:
			return usagef("%s has no form of bot to export to", game.Name)
		case f.search && contest.strategy == nil:
			return usagef("%s has no search", game.Name)
		case runtime != "" && contest.serve == nil:
			return usagef("a %s bot is not an executable: leave out --runtime", game.Name)
		case out == "":
			return usagef("give the bot's file with --out")
		case filepath.Ext(out) == ".safetensors":
			return usagef("--out is the bot's file, and %s is named like a checkpoint", out)
		}
		if err := cmp.Or(f.check(), f.checkBudget(game.Name)); err != nil {
			return err
		}
		c, err := openCheckpoint(agent, game, settings)
		if err != nil {
			return err
		}
		var thinking time.Duration
		if f.search && (cmd.Flags().Changed("budget") || contest.exportThinking == 0) {
			thinking = f.thinking()
		} else if f.search {
			thinking = contest.exportThinking
		}
		var bot []byte
		if contest.serve != nil {
			bot, err = executable(runtime, c, payload.Payload{Settings: settings, Likeliest: f.likeliest(), Thinking: thinking})
		} else {
			bot, err = contest.export(c, f.likeliest(), thinking)
		}
		if err == nil {
			err = atomicfile.Write(out, bot)
		}
		if info, _ := os.Stat(out); err == nil && contest.serve != nil && info != nil && info.Mode().IsRegular() {
			err = os.Chmod(out, 0o755)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s (%.1f MB).\n", out, float64(len(bot))/1e6)
		return nil
	}
	return cmd
}
