package lifter

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/textfile"
)

const recordVersion = 1

// A Record is a map and a route through it.
type Record struct {
	Version int    `json:"version"`
	Map     string `json:"map"`
	Route   string `json:"route"`
	Result
}

// NewRecord returns the record of a route that has led to the given end.
func NewRecord(text, route string, end *Mine) Record {
	return Record{recordVersion, text, route, end.Result()}
}

// A Result is how a route has done.
type Result struct {
	Score   int    `json:"score"`
	Outcome string `json:"outcome"`
}

// Result returns how the game stands.
func (m *Mine) Result() Result { return Result{m.Score(), m.Outcome.String()} }

// Record implements [env.Recorder].
func (g *Game) Record(actions [][]int) any {
	route := make([]int, len(actions))
	for i, step := range actions {
		if route[i] = step[0]; uint(step[0]) >= uint(commandCount) {
			route[i] = int(Wait)
		}
	}
	return NewRecord(g.text, RouteText(route), &g.mine)
}

type playback struct {
	*Mine
	text  string
	route []Command
}

func replay(text []byte) (env.Playback, error) {
	var r struct {
		Map   *string `json:"map"`
		Route *string `json:"route"`
	}
	switch err := textfile.UnmarshalUpTo(recordVersion, text, &r); {
	case err != nil:
		return nil, err
	case r.Map == nil || r.Route == nil:
		return nil, errors.New(`want "map", the text of a map file, and "route"`)
	}
	mine, err := Parse(*r.Map)
	if err != nil {
		return nil, fmt.Errorf(`"map", the text of a map file: %w`, err)
	}
	return &playback{mine, *r.Map, ParseRoute(*r.Route)}, nil
}

func (p *playback) Next() bool {
	if len(p.route) == 0 || p.Outcome != Playing {
		return false
	}
	p.Step(p.route[0])
	p.route = p.route[1:]
	return true
}

func (p *playback) Result() any {
	return struct {
		Result
		Final []string `json:"final"`
	}{p.Mine.Result(), p.Rows()}
}

// Demonstration implements [env.Demonstrator]. A route that just stops is an abort.
func (p *playback) Demonstration() (env.Level, []int) {
	var actions []int
	for _, command := range append(slices.Clip(p.route), Abort) {
		actions = append(actions, int(command))
	}
	return env.Level{Text: p.text}, actions
}
