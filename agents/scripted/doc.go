// Package scripted holds the baselines of the built-in games: agents that are written and not learned. Importing it
// registers them with package agents.
package scripted
