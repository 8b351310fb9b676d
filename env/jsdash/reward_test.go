package jsdash

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dashgym/dashgym/env"
)

// Whatever is played, the outlook rewards add up to the even score of the streaks that were made, less a constant.
func TestOutlookRewardsAddUpToTheScore(t *testing.T) {
	endings := map[string]bool{}
	for seed := range uint64(300) {
		settings := env.Settings{"reward": "outlook", "width": "12", "height": "10", "butterflies": "1", "patience": "30", "frames": "500"}
		game, _ := New(settings)
		if err := game.Reset(env.Level{Seed: seed}); err != nil {
			t.Fatal(err)
		}
		w, random, rewards := game.World(), rand.New(rand.NewPCG(seed, 1)), make([]float32, 1)
		got, want := 0.0, -evenStreakScore(w.Diamonds)
		for status := env.Running; status != env.Terminated; {
			streak, timer := w.Streak, w.StreakTimer
			status = game.Step([]int{random.IntN(Moves)}, rewards)
			if got += rewardScale * float64(rewards[0]); timer == 1 {
				want += evenStreakScore(streak)
			}
		}
		want += evenStreakScore(w.Streak) + KillScore*float64(w.ButterfliesKilled) - frameCost*float64(w.Frame)
		if endings[game.Cause(0)] = true; w.Diamonds+w.Butterflies > 0 {
			want -= deathOption.Number()
		}
		if math.Abs(got-want) > 0.01 {
			t.Fatalf("seed %d (%s): the rewards add up to %v, want %v", seed, game.Cause(0), got, want)
		}
	}
	if len(endings) < 3 {
		t.Errorf("the only endings were %v", endings)
	}
}

func TestEvenStreakScoreIsNearTheTrueOne(t *testing.T) {
	for n := 20; n < 200; n++ {
		if ratio := evenStreakScore(n) / float64(StreakScore(n)); ratio < 0.8 || ratio > 1.3 {
			t.Errorf("for a streak of %d the ratio is %v", n, ratio)
		}
	}
}
