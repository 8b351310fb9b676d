package eval

import (
	"context"

	"github.com/dashgym/dashgym/env"
)

// Local is a contestant that plays with no clock running. With several sides it takes the one that the level's seed
// gives, modulo their number, so consecutive seeds rotate it round the table.
type Local struct {
	Game     env.Definition
	Settings env.Settings
	Bot      Bot
	Against  Bot  // takes all the other sides; if nil, Bot does
	Record   bool // keep each episode's record
}

// Play implements [Contestant].
func (l Local) Play(ctx context.Context, level env.Level) (Episode, error) {
	mine := 0
	o, err := Match{Game: l.Game, Settings: l.Settings, Record: l.Record}.Play(ctx, level, func(side, sides int) Bot {
		if mine = int(level.Seed % uint64(sides)); side == mine || l.Against == nil {
			return l.Bot
		}
		return l.Against
	})
	if err != nil {
		return Episode{}, err
	}
	o.digest.add(uint64(mine))
	episode := Episode{
		Score: o.Scores[mine], Steps: o.Steps, Record: o.Record, Counters: o.counters[mine],
		Cause: o.Causes[mine], Stuck: o.Stuck, Truncated: o.Truncated, Digest: o.digest.String(),
	}
	if err := o.Failures[mine]; err != nil {
		episode.Error = err.Error()
	}
	if len(o.Scores) > 1 {
		episode.Rivalry = rivalry(o, mine)
	}
	return episode, nil
}

// A Rivalry is how a side fared against the others in an episode.
type Rivalry struct {
	Seat          int     `json:"seat"`
	Win           float64 `json:"win"` // the share of the other sides that it outscored; a tie counts half
	OpponentScore float64 `json:"opponent_score"`
	OpponentError string  `json:"opponent_error,omitempty"`
}

func rivalry(o *Outcome, mine int) *Rivalry {
	r := &Rivalry{Seat: mine}
	for side, score := range o.Scores {
		if side == mine {
			continue
		}
		r.Win += Win(o.Scores[mine], score)
		r.OpponentScore += score
		if err := o.Failures[side]; err != nil {
			r.OpponentError = err.Error()
		}
	}
	others := float64(len(o.Scores) - 1)
	r.Win, r.OpponentScore = r.Win/others, r.OpponentScore/others
	return r
}
