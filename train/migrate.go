package train

import (
	"maps"
	"reflect"
	"slices"

	"github.com/dashgym/dashgym/env"
)

// This file lets runs of version 1 go on as they were.

// dropLaterSettings switches off all that version 1 did not have.
func (c *Config) dropLaterSettings() {
	if c.Version > 1 { // the game's defaults had no settings then
		c.Set = env.Settings{}
	}
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		if field.Tag.Get("since") != "" {
			value.SetZero()
		}
	}
}

// dropIgnoredSettings takes out of a run of version 1 the game's settings that had no effect then and are refused now.
func (c *Config) dropIgnoredSettings(game env.Definition) {
	if c.Version > 1 || len(game.Options) == 0 {
		return
	}
	maps.DeleteFunc(c.Set, func(key, _ string) bool {
		return !slices.ContainsFunc(game.Options, func(o env.Option) bool { return o.Name == key })
	})
	c.Stages = slices.Clone(c.Stages)
	for i := range c.Stages {
		c.Stages[i].Settings = maps.Clone(c.Stages[i].Settings)
		maps.DeleteFunc(c.Stages[i].Settings, func(key, value string) bool {
			return game.CheckLevel(c.Set, env.Level{Settings: env.Settings{key: value}}) != nil
		})
	}
}
