package cli

import (
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/command"
	iusage "github.com/dashgym/dashgym/internal/usage"
)

// Short names for what nearly every command uses.
var (
	usage           = iusage.Wrap
	isUsage         = iusage.Is
	takes           = command.Takes
	printJSON       = command.PrintJSON
	addSettingsFlag = command.AddSettings
	eachRecord      = command.EachRecord
	isTerminal      = command.IsTerminal
	commas          = command.Commas
	figure          = command.Figure
	shellWord       = command.ShellWord
)

func usagef(format string, args ...any) error { return iusage.Errorf(format, args...) }

func lookupGame(name string) (env.Definition, error) {
	game, err := env.Lookup(name)
	return game, usage(err)
}
