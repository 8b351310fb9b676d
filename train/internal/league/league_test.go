package league

import (
	"math"
	"testing"
)

func TestOpponentsThatWinAreMetMoreOften(t *testing.T) {
	l := League{
		config:  Config{SelfShare: 0.2, PastShare: 0.8},
		Members: []*member{{Weights: []byte{}, Beaten: 0.9}, {Weights: []byte{}, Beaten: 0.3}, {Beaten: 0}, {}},
	}
	met := map[int]float64{}
	for random := range uint64(10_000) {
		met[l.Pick(random)] += 1e-4
	}
	for opponent, want := range map[int]float64{Itself: 0.2, 0: 0.08, 1: 0.72, 2: 0} {
		if math.Abs(met[opponent]-want) > 0.015 {
			t.Errorf("opponent %d is met in %.3f of the games, not %.2f", opponent, met[opponent], want)
		}
	}
}
