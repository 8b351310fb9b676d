// Package luabot runs Shelesnake's Lua 5.1 programs, and exports a policy as one.
//
// Each player gets a process of its own, which is this same executable started again as a worker. That is what keeps
// one program's memory, crash or endless loop from the others.
package luabot

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/shelesnake"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/internal/child"
	"github.com/dashgym/dashgym/internal/textfile"
)

const (
	tickLimit      = time.Second
	memoryLimit    = 10 << 20
	maxSourceBytes = 16 << 20
	// A worker enforces the limits itself, and names the line. These are for one that cannot.
	workerPatience = 20 * time.Second
	workerBytes    = 1 << 30
)

// A Program is a player's source and the terms on which it runs.
type Program struct {
	Name, Source string
	Lenient      bool // lift the limits on time and memory
	Debug        bool // stop at debugger()
	DebugAtStart bool
}

// A Bot is a Lua program as an [eval.Bot].
type Bot struct {
	Program
	Log     func(player, tick int, text string) // may be nil
	Console *Console                            // needed for debugging
}

// A Console is where the debugger talks to the user.
type Console struct {
	In  *bufio.Scanner
	Out io.Writer
}

// Open reads a program's file. Whether it parses is found when it plays.
func Open(path string) (Bot, error) {
	source, err := textfile.Read(path, maxSourceBytes)
	return Bot{Program: Program{Name: path, Source: string(source)}}, err
}

// Start implements [eval.Bot]. It runs the program's body.
func (b Bot) Start(ctx context.Context, game env.Game, seat int) eval.Guest {
	g := &guest{Bot: b, world: game.(*shelesnake.Game).World(), first: seat}
	if g.failure = g.launch(); g.failure != nil {
		return g
	}
	g.unhook = context.AfterFunc(ctx, g.worker.Kill)
	g.run(0)
	return g
}

type guest struct {
	Bot
	world   *shelesnake.World
	first   int
	worker  *child.Process
	unhook  func() bool
	to      *gob.Encoder
	from    *gob.Decoder
	places  []byte
	last    reply
	failure error
}

func (g *guest) player() int { return g.first/shelesnake.TeamSize + 1 }

func (g *guest) launch() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), workerVariable+"=1", "GOMAXPROCS=1", "GOGC=300")
	limit := int64(workerBytes)
	if g.Lenient {
		limit *= 4
	}
	if g.worker, err = child.Start(cmd, limit, nil); err != nil {
		return err
	}
	g.to, g.from = gob.NewEncoder(g.worker.Stdin), gob.NewDecoder(g.worker.Stdout)
	return g.to.Encode(hello{g.Program, g.player(), g.world.Ticks, g.world.Seed})
}

func (g *guest) Act(seat int) int {
	if seat == g.first && g.failure == nil {
		g.run(g.world.Tick + 1)
	}
	if g.failure != nil {
		return shelesnake.Stop.Action()
	}
	return g.last.Headings[seat-g.first].Action()
}

func (g *guest) run(tick int) {
	g.places = packPlaces(packPlaces(g.places[:0], g.world.Fragments[:]), g.world.Robots)
	ask := request{Tick: tick, Places: g.places, Scores: [shelesnake.TeamSize]int(g.world.Scores[g.first:])}
	for g.failure = g.exchange(ask); g.failure == nil && g.last.Prompt != ""; g.failure = g.exchange(ask) {
		fmt.Fprint(g.Console.Out, g.last.Prompt)
		if ask = (request{Tick: tick, Line: "detach"}); g.Console.In.Scan() {
			ask.Line = g.Console.In.Text()
		}
	}
	if g.failure != nil {
		g.failure = fmt.Errorf("%w (tick %d)", g.failure, tick)
		g.worker.Kill()
	}
}

func (g *guest) exchange(ask request) error {
	if !g.Lenient && !g.Debug {
		defer time.AfterFunc(workerPatience, g.worker.Kill).Stop()
	}
	g.last = reply{}
	if g.to.Encode(ask) != nil || g.from.Decode(&g.last) != nil {
		return fmt.Errorf("%s: its interpreter %s", g.Name, g.worker.Fate())
	}
	for _, text := range g.last.Log {
		if g.Log != nil {
			g.Log(g.player(), ask.Tick, text)
		}
	}
	if g.last.Failure != "" {
		return errors.New(g.last.Failure)
	}
	return nil
}

func (*guest) Watch([]int) {}

func (g *guest) Leave() error {
	if g.unhook != nil {
		g.unhook()
	}
	if g.worker != nil {
		g.worker.Kill()
	}
	return g.failure
}
