package jsdash

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/command"
	"github.com/dashgym/dashgym/internal/usage"
)

// runnerFlags are those of the JSDash contest's runner, and a few more for agents.
type runnerFlags struct {
	command.Table
	ai, agent                 string
	log, replay, cave, dump   string
	seed                      int64
	geometry                  string
	interval, fps, seconds    float64
	frames                    int
	still, maxSpeed           bool
	noColor, quiet            bool
	unsafe, inProcess, forced bool

	conflicts map[string][]string // the flags that each cannot go with
}

var materialNames = []string{"space", "dirt", "brick", "steel", "boulder", "diamond"}

func runner() *cobra.Command {
	var f runnerFlags
	cmd := &cobra.Command{
		Use:   jsdash.Name + " [PLAYER]",
		Short: "Play JSDash by keyboard, or watch a contest bot or an agent",
		Long: "Play JSDash by keyboard, or watch a contest bot or an agent, with the flags of the contest's runner.\n" +
			"With --json, --records, --games or --set, or for a human whose moves are piped in, the game is played with no clock.",
		Example: "  dashgym play jsdash human\n  dashgym play jsdash pretrained --seed 7\n  dashgym play jsdash --ai bot.js --max-speed --log game.json",
		Args:    command.Takes(0, 1),
		RunE:    f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.ai, "ai", "a", "", "a contest bot's JavaScript `file` plays instead of the arrow keys")
	flags.StringVar(&f.agent, "agent", "", "an agent plays: pretrained, a baseline, a checkpoint or a run directory")
	flags.StringVarP(&f.log, "log", "l", "", "write the game's log to this `file`")
	flags.StringVarP(&f.replay, "replay", "r", "", "show the game in this log `file`")
	flags.StringVarP(&f.cave, "cave", "c", "", "read the cave from this `file`")
	flags.StringVarP(&f.dump, "dump", "d", "", "write the generated cave to this `file` and exit")
	flags.Int64VarP(&f.seed, "seed", "s", 0, "the cave's seed (default random)")
	flags.StringVarP(&f.geometry, "geometry", "g", "40x22", "the cave's size, as `WxH`")
	flags.IntP("butterflies", "b", jsdash.ContestRecipe().Butterflies, "how many butterflies")
	generation := []string{"seed", "geometry", "butterflies"}
	for _, name := range materialNames {
		flags.Int("freq-"+name, 0, "the `weight` of "+name+"; giving any weight makes the others 0")
		generation = append(generation, "freq-"+name)
	}
	flags.Float64VarP(&f.interval, "interval", "i", 1000/jsdash.DefaultFPS, "`milliseconds` between frames")
	flags.Float64VarP(&f.fps, "fps", "F", jsdash.DefaultFPS, "frames a second")
	flags.BoolVarP(&f.still, "still", "S", false, "play a frame only on a key, as --fps=0 does")
	flags.BoolVarP(&f.maxSpeed, "max-speed", "m", false, "play each frame as soon as its move comes")
	flags.Float64VarP(&f.seconds, "time", "t", 0, "the time limit in `seconds`")
	flags.IntVarP(&f.frames, "frames", "T", jsdash.DefaultFrames, "the time limit in frames")
	flags.BoolVarP(&f.noColor, "no-color", "C", false, "use no colours")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "do not draw the game")
	flags.BoolVarP(&f.unsafe, "unsafe", "u", false, "load the bot as an ordinary module, outside the sandbox")
	flags.BoolVarP(&f.inProcess, "in-process", "p", false, "like --unsafe, and the game waits for the bot, as a debugger needs")
	flags.BoolVarP(&f.forced, "force", "f", false, "does nothing: any Node.js from 8 on is accepted")
	f.Add(cmd, registered())
	f.conflicts = map[string][]string{
		"replay":   append([]string{"ai", "agent", "search", "cave", "time", "frames", "log"}, generation...),
		"cave":     append([]string{"dump"}, generation...),
		"dump":     {"time", "frames", "interval", "fps", "still", "max-speed", "no-color", "quiet", "log"},
		"interval": {"time", "still"},
		"fps":      {"still"},
		"frames":   {"time"},
		"ai":       {"agent", "search"},
	}
	return cmd
}

func (f *runnerFlags) checkFlags() error {
	for _, name := range slices.Sorted(maps.Keys(f.conflicts)) {
		for _, other := range f.conflicts[name] {
			if f.Flags.Changed(name) && f.Flags.Changed(other) {
				return usage.Errorf("--%s and --%s are incompatible", name, other)
			}
		}
	}
	if isJavaScript(f.agent) && !f.Search {
		f.ai, f.agent = f.agent, ""
	}
	if f.Search && f.agent == "" {
		f.agent = checkpoints.PretrainedName
	}
	if f.ai == "" && (f.unsafe || f.inProcess) {
		return usage.Errorf("--unsafe and --in-process require --ai")
	}
	return f.Check()
}

// pace returns the frames a second, which are standard unless a flag says otherwise. 0 means that no clock runs.
func (f *runnerFlags) pace(standard float64) (float64, error) {
	fps := standard
	switch {
	case f.still:
		fps = 0
	case f.Flags.Changed("fps"):
		fps = f.fps
	case f.Flags.Changed("interval"):
		fps = 1000 / f.interval
	}
	if fps != 0 && !(fps >= 0.001 && fps <= 1e6) {
		return 0, usage.Errorf("the pace is %v frames a second: want 0, or 0.001 to 1000000", fps)
	}
	return fps, nil
}

// newLog sets up the game that the flags describe.
func (f *runnerFlags) newLog() (*jsdash.Log, *jsdash.Game, error) {
	fps, err := f.pace(jsdash.DefaultFPS)
	if err != nil {
		return nil, nil, err
	}
	settings, err := f.settings(fps)
	if err != nil {
		return nil, nil, usage.Wrap(err)
	}
	if !f.Flags.Changed("seed") {
		f.seed = int64(rand.Int32())
	}
	level := env.Level{Seed: uint64(uint32(f.seed))} // the contest's runner keeps only these bits
	if f.cave != "" {
		if level, err = env.ReadLevel(f.cave); err != nil {
			return nil, nil, err
		}
	}
	log, game, err := jsdash.NewLog(level, settings)
	if err != nil {
		return nil, nil, fmt.Errorf("%v: %w", level, err)
	}
	if log.SetPace(fps); log.Seed != nil {
		log.Seed = new(f.seed)
	}
	return log, game, nil
}

func (f *runnerFlags) settings(fps float64) (env.Settings, error) {
	width, height, ok := strings.Cut(strings.ToLower(f.geometry), "x")
	if !ok {
		return nil, fmt.Errorf("--geometry is %q: want WxH, such as 40x22", f.geometry)
	}
	settings := env.Settings{"width": width, "height": height, "frames": strconv.Itoa(f.frames)}
	if f.Flags.Changed("time") {
		if fps == 0 {
			return nil, errors.New("--time cannot be used with --still or --fps=0")
		}
		settings["frames"] = strconv.FormatFloat(math.Round(f.seconds*fps), 'f', 0, 64)
	}
	settings["butterflies"] = f.Flags.Lookup("butterflies").Value.String()
	for _, name := range materialNames {
		settings[name] = f.Flags.Lookup("freq-" + name).Value.String()
	}
	_, err := jsdash.New(settings)
	return settings, err
}
