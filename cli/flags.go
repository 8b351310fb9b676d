package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dashgym/dashgym/env"
)

// settingsFlag collects --set KEY=VALUE.
type settingsFlag env.Settings

func addSettingsFlag(cmd *cobra.Command) env.Settings {
	settings := env.Settings{}
	cmd.Flags().Var(settingsFlag(settings), "set", "a setting of the game; may be repeated (see: dashgym games GAME)")
	return settings
}

func (f settingsFlag) Set(pair string) error {
	key, value, ok := strings.Cut(pair, "=")
	if !ok {
		return errors.New("want KEY=VALUE")
	}
	f[strings.TrimSpace(key)] = strings.TrimSpace(value)
	return nil
}

func (settingsFlag) String() string { return "" }
func (settingsFlag) Type() string   { return "KEY=VALUE" }

func lookupGame(name string) (env.Definition, error) {
	game, err := env.Lookup(name)
	return game, usage(err)
}
