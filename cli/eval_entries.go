package cli

import (
	"cmp"
	"fmt"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
)

// An entry is one agent of an evaluation.
type entry struct {
	name, method string
	contestant   eval.Contestant
}

func (f *evalFlags) entries(game env.Definition) (entries []entry, err error) {
	for _, agent := range f.agents {
		names := []string{agent}
		if f.history {
			if names, err = checkpoints.History(agent); err != nil || len(names) == 0 {
				return nil, fmt.Errorf("%s is not a run directory with earlier checkpoints", agent)
			}
		}
		for _, name := range names {
			e, err := f.entry(game, name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (f *evalFlags) entry(game env.Definition, name string) (e entry, err error) {
	contest, clock := contests[game.Name], f.realtime
	e.name = name
	isBot := contest.namesBot(game.Name, name)
	if isBot && contest.realtime != nil {
		clock = cmp.Or(clock, "virtual") // only a clock can end a bot that never answers
	}
	if clock == "" {
		local := eval.Local{Game: game, Settings: f.settings, Record: f.records != ""}
		if local.Bot, e.method, err = f.openBot(name, game, f.settings); err == nil && f.against != "" {
			local.Against, _, err = f.openBot(f.against, game, f.settings)
		}
		e.contestant = local
		return e, err
	}
	timed := realtimeEntry{name: name, settings: f.settings, node: f.node}
	if isBot {
		e.method, err = "bot", f.checkBot(name)
	} else {
		timed.agent, e.method, err = f.open(name, game, f.settings, contest.stepTime)
	}
	if err != nil {
		return e, err
	}
	e.method += ", " + clock + " clock"
	timed.virtual = clock == "virtual"
	e.contestant, err = contest.realtime(timed)
	return e, err
}
