package cli

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/dashgym/dashgym/agents/search/dashplan"
	"github.com/dashgym/dashgym/cli/internal/bench"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/jsbot"
)

func init() {
	contests[jsdash.Name] = contest{
		strategy: dashplan.Strategy,
		isBot:    isJavaScript,
		realtime: jsdashRealtime,
		stepTime: time.Second / jsdash.DefaultFPS,
		export:   jsbot.Export,
		play:     playJSDashCommand,
		bench:    bench.JSDashEngine,
	}
}

func isJavaScript(name string) bool { return strings.EqualFold(filepath.Ext(name), ".js") }

func jsdashRealtime(entry realtimeEntry) (eval.Contestant, error) {
	contestant := jsbot.Contestant{Name: entry.name, Settings: entry.settings, Virtual: entry.virtual}
	if entry.agent != nil {
		contestant.Starter = jsbot.Native{Agent: entry.agent}
		return contestant, nil
	}
	script := jsbot.Script{Path: entry.name, Node: entry.node}
	contestant.Starter = script
	return contestant, script.Check()
}
