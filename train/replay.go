package train

import (
	"cmp"
	"slices"

	"github.com/dashgym/dashgym/internal/hashrand"
)

// staleShare is the share of replays that go to levels long unplayed, whose scores are out of date.
const staleShare = 0.3

// levelReplay is Prioritized Level Replay (Jiang et al., 2021): it returns to the levels on which the value was most
// wrong, since those have the most left to teach.
type levelReplay struct {
	fresh
	config *Config

	Levels []rememberedLevel `json:"levels"` // most surprising first
}

type rememberedLevel struct {
	Seed     uint64  `json:"seed"`
	Surprise float64 `json:"surprise"`
	Played   int64   `json:"played"`     // the step at which it last was
	UpTo     float64 `json:"cumulative"` // the chance of picking it or one before it
}

func (r *levelReplay) pick(random uint64) ticket {
	// Replays come in as the memory fills, or the first few levels would be played over and over.
	share := r.config.ReplayShare * float64(len(r.Levels)) / float64(r.config.ReplayLevels)
	if hashrand.Float64(random, 1) >= share {
		return r.fresh.pick(random)
	}
	i, _ := slices.BinarySearchFunc(r.Levels, hashrand.Float64(random, 2), func(l rememberedLevel, at float64) int {
		return cmp.Compare(l.UpTo, at)
	})
	return ticket{Seed: r.Levels[min(i, len(r.Levels)-1)].Seed}
}

func (r *levelReplay) learn(episodes []episode, steps int64, metrics Metrics) {
	index := make(map[uint64]int, len(r.Levels))
	for i, level := range r.Levels {
		index[level.Seed] = i
	}
	replayed := 0
	for _, e := range episodes {
		level := rememberedLevel{Seed: e.ticket.Seed, Surprise: e.surprise, Played: steps}
		if i, known := index[level.Seed]; known {
			r.Levels[i] = level
			replayed++
		} else {
			index[level.Seed] = len(r.Levels)
			r.Levels = append(r.Levels, level)
		}
	}
	metrics["replayed"] = float64(replayed) / float64(max(1, len(episodes)))
	slices.SortStableFunc(r.Levels, func(a, b rememberedLevel) int { return cmp.Compare(b.Surprise, a.Surprise) })
	r.Levels = r.Levels[:min(len(r.Levels), r.config.ReplayLevels)]

	var byRank, byAge, sum float64
	for rank, level := range r.Levels {
		byRank += 1 / float64(rank+1)
		byAge += float64(steps - level.Played + 1)
	}
	for rank, level := range r.Levels {
		sum += (1-staleShare)/float64(rank+1)/byRank + staleShare*float64(steps-level.Played+1)/byAge
		r.Levels[rank].UpTo = sum
	}
}
