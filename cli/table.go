package cli

import (
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/parallel"
)

const maxPlayers = 1000

// personName stands for someone at the keyboard.
const personName = "human"

// tableFlags are those of the play commands of games with several sides.
type tableFlags struct {
	agentFlags
	seed           uint64
	records        string
	json           bool
	games, workers int
	person         eval.Bot // if someone can play by keyboard
}

func (f *tableFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	f.games, f.workers = 1, 1
	f.addMoves(flags)
	flags.Uint64VarP(&f.seed, "seed", "s", 0, "fixes the game (default a new one each time)")
	flags.StringVar(&f.records, "records", "", "write each game's record to this `file`, one a line")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
}

// withCopies expands arguments such as "good.lua bad.lua 59".
func withCopies(args []string) (names []string, err error) {
	for i, arg := range args {
		copies, err := strconv.Atoi(arg)
		if err != nil {
			names = append(names, arg)
			continue
		}
		if _, err := strconv.Atoi(args[max(0, i-1)]); err == nil || copies < 1 || copies > maxPlayers {
			return nil, usagef("%s: a number of copies, from 1 to %d, has to follow a player", arg, maxPlayers)
		}
		names = append(names, slices.Repeat(args[i-1:i], copies-1)...)
	}
	return names, nil
}

// openAll opens each different name once.
func openAll(names []string, open func(name string) (eval.Bot, error)) ([]eval.Bot, error) {
	bots := make([]eval.Bot, len(names))
	for i, name := range names {
		var err error
		if first := slices.Index(names, name); first < i {
			bots[i] = bots[first]
		} else if bots[i], err = open(name); err != nil {
			return nil, err
		}
	}
	return bots, nil
}

// A scoresheet is what play --json prints.
type scoresheet struct {
	Game    string        `json:"game"`
	Seed    uint64        `json:"seed"`
	Games   int           `json:"games"`
	Steps   int           `json:"steps"`
	Players []playerScore `json:"players"`
}

type playerScore struct {
	Name     string  `json:"name"`
	Score    float64 `json:"score"`
	Error    string  `json:"error,omitempty"` // the first
	Failures int     `json:"failures,omitempty"`
}

// play plays the games, on consecutive seeds, and adds up the scores.
func (f *tableFlags) play(cmd *cobra.Command, match eval.Match, names []string, bots []eval.Bot) (*scoresheet, error) {
	if !cmd.Flags().Changed("seed") {
		f.seed = rand.Uint64N(env.FirstValidationSeed)
	}
	if match.Record = f.records != ""; match.Record {
		if err := atomicfile.Probe(f.records); err != nil {
			return nil, err
		}
	}
	outcomes := make([]*eval.Outcome, f.games)
	err := parallel.Each(f.games, f.workers, func(i int) (err error) {
		outcomes[i], err = match.Play(cmd.Context(), env.Level{Seed: f.seed + uint64(i)}, func(side, _ int) eval.Bot { return bots[side] })
		if err == nil {
			outcomes[i].Game = nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sheet := &scoresheet{Game: match.Game.Name, Seed: f.seed, Games: f.games, Players: make([]playerScore, len(names))}
	var records []any
	for _, o := range outcomes {
		sheet.Steps, records = sheet.Steps+o.Steps, append(records, o.Record)
		for side, name := range names {
			p := &sheet.Players[side]
			if p.Name, p.Score = name, p.Score+o.Scores[side]; o.Failures[side] != nil {
				p.Error, p.Failures = cmp.Or(p.Error, o.Failures[side].Error()), p.Failures+1
			}
		}
	}
	return sheet, writeRecords(f.records, records)
}

// print lists the players from best to worst, numbering the seats from firstSeat as the contest does.
func (f *tableFlags) print(out io.Writer, sheet *scoresheet, firstSeat int) error {
	if f.json {
		return printJSON(out, sheet)
	}
	seats := make([]int, len(sheet.Players))
	for i := range seats {
		seats[i] = i
	}
	slices.SortStableFunc(seats, func(a, b int) int { return cmp.Compare(sheet.Players[b].Score, sheet.Players[a].Score) })
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s: %d played from seed %d, in %s steps\nseat\tplayer\tscore\t\n", sheet.Game, sheet.Games, sheet.Seed, commas(float64(sheet.Steps)))
	for _, seat := range seats {
		p := sheet.Players[seat]
		remark := harmless(strings.Join(strings.Fields(p.Error), " "))
		if p.Failures > 1 {
			remark += fmt.Sprintf(" (and %d more failures)", p.Failures-1)
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", seat+firstSeat, harmless(p.Name), commas(p.Score), remark)
	}
	return table.Flush()
}

// openAndPlay is all of a play command whose players need nothing special.
func (f *tableFlags) openAndPlay(cmd *cobra.Command, match eval.Match, names []string) error {
	_, err := match.Game.New(match.Settings)
	if err := cmp.Or(usage(err), f.check(), suitBots(match.Game.Name, match.Settings, names...)); err != nil {
		return err
	}
	bots, err := openAll(names, func(name string) (eval.Bot, error) {
		if name == personName && f.person != nil {
			return f.person, nil
		}
		bot, _, err := f.openBot(name, match.Game, match.Settings)
		return bot, err
	})
	if err != nil {
		return err
	}
	sheet, err := f.play(cmd, match, names, bots)
	if err != nil {
		return err
	}
	return f.print(cmd.OutOrStdout(), sheet, 0)
}
