package connect4

import (
	"os"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/classic"
)

// A line of the file has the columns played, the outcome with best play, and the columns that keep it.
func TestThePretrainedAgentKeepsTheOutcomeOfSolvedPositions(t *testing.T) {
	text, err := os.ReadFile("../../../shared/connect4/validation.tsv")
	if err != nil {
		t.Skip("the solved positions are not here:", err)
	}
	c, positions := contest.Of(classic.ConnectFour()), strings.Split(strings.TrimSpace(string(text)), "\n")
	game, err := c.Game.Make(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, player := range []struct {
		name    string
		options contest.Options
		least   float64
	}{
		{"sampled moves", contest.Options{}, 0.65},
		{"likeliest moves", contest.Options{Likeliest: true}, 0.8},
		{"800 simulations", contest.Options{Search: true, Simulations: 800}, 0.945},
	} {
		entrant, err := c.Open("pretrained", player.options)
		if err != nil {
			t.Fatal(err)
		}
		right := 0
		for _, position := range positions {
			fields := strings.Fields(position)
			if err := game.Reset(env.Level{Text: fields[0]}); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(fields[2], game.Spec().ActionName(entrant.Agent.Join(game, 0).Act())) {
				right++
			}
		}
		share := float64(right) / float64(len(positions))
		if t.Logf("%s: %.3f", player.name, share); share < player.least {
			t.Errorf("%s: want at least %v", player.name, player.least)
		}
	}
}
