package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/cli/internal/bench"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/shelesnake"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/luabot"
	"github.com/dashgym/dashgym/eval/view"
)

func init() {
	contests[shelesnake.Name] = contest{
		isBot: isLua,
		bot:   func(name string, _ time.Duration) (eval.Bot, error) { return luabot.Open(name) },
		export: func(c *checkpoints.Checkpoint, likeliest bool, _ time.Duration) ([]byte, error) {
			return luabot.Export(c, likeliest)
		},
		play:  playShelesnakeCommand,
		bench: bench.ShelesnakeEngine,
	}
}

func isLua(name string) bool { return strings.EqualFold(filepath.Ext(name), ".lua") }

type shelesnakeFlags struct {
	tableFlags
	time, radius string
	terms        luabot.Program
	watch        bool
}

func playShelesnakeCommand() *cobra.Command {
	var f shelesnakeFlags
	cmd := &cobra.Command{
		Use:   "shelesnake PLAYER [COPIES] ...",
		Short: "Play a round among Lua programs and agents",
		Args:  takes(1, math.MaxInt),
		RunE:  f.run,
	}
	f.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.time, "time", "5000", "`ticks` in the round")
	flags.StringVar(&f.radius, "radius", "200", "the disc's `radius`")
	flags.BoolVarP(&f.terms.Lenient, "non-strict", "N", false, "lift the limits on time and memory")
	flags.BoolVarP(&f.terms.Debug, "debug", "d", false, "stop at debugger()")
	flags.BoolVarP(&f.terms.DebugAtStart, "debug-start", "D", false, "as --debug, and stop at each program's start too")
	flags.BoolVarP(&f.watch, "watch", "w", false, "show the round as it is played")
	cmd.MarkFlagsMutuallyExclusive("watch", "debug")
	cmd.MarkFlagsMutuallyExclusive("watch", "debug-start")
	return cmd
}

func (f *shelesnakeFlags) run(cmd *cobra.Command, args []string) error {
	names, err := withCopies(args)
	if err != nil {
		return err
	}
	match := eval.Match{
		Game: shelesnake.Definition(), Settings: env.Settings{"players": strconv.Itoa(len(names)), "time": f.time, "radius": f.radius},
	}
	if _, err := match.Game.New(match.Settings); err != nil || f.check() != nil {
		return cmp.Or(usage(err), f.check())
	}
	var held bytes.Buffer // the log, while the live view has the terminal
	log := cmd.ErrOrStderr()
	if f.watch {
		log = &held
	}
	console := &luabot.Console{In: bufio.NewScanner(interruptible(cmd)), Out: harmlessWriter{cmd.ErrOrStderr()}}
	bots, err := openAll(names, func(name string) (eval.Bot, error) { return f.openPlayer(name, match, log, console) })
	if err != nil {
		return err
	}
	closeView := func() {}
	if f.watch {
		terminal, err := openTerminal(cmd, false, "leave out --watch")
		if err != nil {
			return err
		}
		match.Show, closeView = view.Live(cmd.Context(), terminal, 30*time.Millisecond), terminal.Close
	}
	sheet, err := f.play(cmd, match, names, bots)
	closeView()
	if fmt.Fprint(cmd.ErrOrStderr(), &held); err != nil {
		return err
	}
	return f.print(cmd.OutOrStdout(), sheet, 1)
}

func (f *shelesnakeFlags) openPlayer(name string, match eval.Match, log io.Writer, console *luabot.Console) (eval.Bot, error) {
	if !isLua(name) {
		bot, _, err := f.openBot(name, match.Game, match.Settings)
		return bot, err
	}
	bot, err := luabot.Open(name)
	bot.Lenient, bot.Debug, bot.DebugAtStart = f.terms.Lenient, f.terms.Debug || f.terms.DebugAtStart, f.terms.DebugAtStart
	bot.Console, bot.Log = console, func(player, tick int, text string) {
		fmt.Fprintf(log, "player %d, tick %d: %s\n", player, tick, harmless(text))
	}
	return bot, err
}
