// Package shelesnake registers all of Shelesnake: its rules, baselines, Lua programs, runner and export.
package shelesnake

import (
	"path/filepath"
	"strings"
	"time"

	_ "github.com/dashgym/dashgym/agents/scripted" // the baselines
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env/shelesnake"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/eval/luabot"
)

func init() {
	contest.Extend(contest.Contest{
		Game: shelesnake.Definition(),
		Bots: contest.Bots{
			Match: func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".lua") },
			Open:  func(name string, _ contest.Options) (eval.Bot, error) { return luabot.Open(name) },
		},
		SidesOption: "players",
		Runner:      runner,
		Script: func(c *checkpoints.Checkpoint, likeliest bool, _ time.Duration) ([]byte, error) {
			return luabot.Export(c, likeliest)
		},
		Bench: benchmark,
	})
}
