package gym

import (
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dashgym/dashgym/env"
)

// A game is one environment. In a group it keeps its place in the group's process. A single game gets a new environment
// in one of the pool's processes for each episode, so that no episode depends on which came before it.
type game struct {
	pool   *pool
	group  *group // nil for a single game
	worker *worker
	leave  func() // gives up a single game's place

	order    order
	deferred atomic.Bool // the order waits in the group
	action   int
	prepared bool // the record is already that of the next step

	record []byte
	score  float64
	err    error
}

func (p *pool) newGame() *game {
	g := &game{pool: p, record: make([]byte, p.layout.size), leave: func() {}}
	for action := range p.layout.Actions {
		g.record[outcomeBytes+action] = 1
	}
	for _, part := range p.layout.discretes {
		for i, start := range part.Starts {
			binary.LittleEndian.PutUint64(g.record[part.offset+8*i:], uint64(start))
		}
	}
	return g
}

func (g *game) Spec() env.Spec    { return g.pool.layout.spec }
func (g *game) Score(int) float64 { return g.score }

func (g *game) Err() error {
	g.current()
	return g.err
}

func (g *game) Reset(level env.Level) error {
	if level.Text != "" {
		return g.pool.blame(errors.New("a Gymnasium environment takes no level files"))
	}
	g.current()
	g.order.Seed, g.order.Settings = level.Seed, g.pool.Settings
	if len(level.Settings) > 0 {
		g.order.Settings = g.pool.Settings.With(level.Settings)
	}
	g.score, g.prepared, g.err = 0, false, nil
	if g.group != nil {
		g.group.postpone(g)
		return nil
	}
	if g.err = g.join(); g.err == nil && g.worker.reset(g) != nil {
		g.leave()
	}
	return g.err
}

// join finds a single game a place, which it gives up when its episode ends, or else when it is closed or collected.
func (g *game) join() error {
	g.leave()
	w, err := g.pool.join()
	if err != nil {
		return err
	}
	number := w.numbers.Add(1)
	leave := sync.OnceFunc(func() {
		_ = w.drop(number) // the episode's result stands, whatever its close does
		w.guests.Add(-1)
	})
	cleanup := runtime.AddCleanup(g, func(leave func()) { go leave() }, leave)
	g.worker, g.order.Number, g.leave = w, number, func() { cleanup.Stop(); leave() }
	return nil
}

func (g *game) Close() error {
	g.leave()
	return nil
}

func (g *game) Step(actions []int, rewards []float32) env.Status {
	if !g.prepared && g.Err() == nil && g.status() == env.Running {
		g.choose(actions[0])
		g.prepared = g.worker.step(g) == nil
	}
	status, reward := g.status(), 0.0
	if g.prepared {
		reward = math.Float64frombits(binary.LittleEndian.Uint64(g.record))
	}
	g.prepared, g.score, rewards[0] = false, g.score+reward, float32(reward)
	if status != env.Running {
		g.leave()
	}
	return status
}

// choose replaces an action that is not legal with the first that is, since many environments would throw.
func (g *game) choose(action int) {
	legal := g.record[outcomeBytes:][:len(g.pool.layout.Actions)]
	if action < 0 || action >= len(legal) || legal[action] == 0 {
		action = max(0, slices.Index(legal, 1))
	}
	g.action = action
}

func (g *game) status() env.Status {
	if g.err != nil {
		return env.Truncated
	}
	return env.Status(g.record[outcomeBytes-1])
}

func (g *game) Cause(int) string {
	if g.status() == env.Terminated {
		return "terminated"
	}
	return "truncated"
}

// current returns the record, once any reset that is waiting has been made.
func (g *game) current() []byte {
	if g.deferred.Load() {
		g.group.flush()
	}
	return g.record
}

func (g *game) Observe(seat int, features []env.Feature, legal []bool) []env.Feature {
	g.Mask(seat, legal)
	return g.pool.layout.readFeatures(g.record, features[:0])
}

func (g *game) Mask(_ int, legal []bool) {
	for action, allowed := range g.current()[outcomeBytes:][:len(legal)] {
		legal[action] = allowed != 0
	}
}

func (g *game) Values(_ int, values []float32)     { g.pool.layout.readValues(g.current(), values) }
func (g *game) Channels(_ int, channels []float32) { g.pool.layout.readChannels(g.current(), channels) }
