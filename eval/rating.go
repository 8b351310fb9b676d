package eval

import "math"

// A Meeting sums up the games between two players, who are known by their numbers.
type Meeting struct {
	A     int     `json:"a"`
	B     int     `json:"b"`
	Wins  float64 `json:"wins"` // of A; a tie counts half
	Games float64 `json:"games"`
}

// eloScale turns log odds into Elo points, of which 400 are odds of ten to one.
const eloScale = 400 / math.Ln10

// Rate fits Bradley-Terry ratings, in Elo points with player 0 at 0, by rounds of Hunter's (2004) algorithm that start
// from the ratings given. Each meeting counts one more game, tied, which keeps an unbeaten player's rating finite.
func Rate(ratings []float64, meetings []Meeting, rounds int) {
	byPlayer := make([][]Meeting, len(ratings))
	for _, m := range meetings {
		byPlayer[m.A] = append(byPlayer[m.A], m)
		byPlayer[m.B] = append(byPlayer[m.B], Meeting{A: m.B, B: m.A, Wins: m.Games - m.Wins, Games: m.Games})
	}
	for range rounds {
		for player, played := range byPlayer {
			var won, expected float64
			for _, m := range played {
				won += m.Wins + 0.5
				expected += (m.Games + 1) / (1 + math.Exp((ratings[m.B]-ratings[player])/eloScale))
			}
			if won > 0 {
				ratings[player] += eloScale * math.Log(won/expected)
			}
		}
	}
	for player := len(ratings) - 1; player >= 0; player-- {
		ratings[player] -= ratings[0]
	}
}
