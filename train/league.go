package train

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/suggest"
)

const (
	// itself stands for the learner where the number of an opponent is expected.
	itself = -1
	// recentGames is about how many games an opponent's win rate is taken over.
	recentGames = 100
	// leastWeight keeps a beaten opponent coming back, so that the learner does not forget how to beat it.
	leastWeight  = 0.05
	ratingRounds = 10
)

// A league chooses the learner's opponents, by prioritised fictitious self-play (Vinyals et al., 2019), and rates
// them. Its exported fields are saved with the run.
type league struct {
	config *Config
	spec   env.Spec

	// Members are the chosen opponents, then every generation of the learner. The last is the learner as it is now.
	Members  []*member      `json:"members"`
	Ratings  []float64      `json:"ratings"`
	Meetings []eval.Meeting `json:"meetings"`
	Frozen   int64          `json:"frozen"` // the step at which the last generation was
}

type member struct {
	Name    string  `json:"name"`
	Weights []byte  `json:"weights,omitempty"` // a checkpoint, unless it is a baseline or has left the pool
	Beaten  float64 `json:"beaten"`            // how often the learner has lately beaten it

	baseline agents.Agent
	network  *nn.Network
}

// start fills a new league with the chosen opponents and the learner's first weights.
func (l *league) start(learner *nn.Network) error {
	for _, name := range l.config.Opponents {
		m, err := l.invite(name)
		if err != nil {
			return fmt.Errorf("opponent %s: %w", name, err)
		}
		l.Members = append(l.Members, m)
	}
	l.Members = append(l.Members, &member{Name: "learner"})
	l.Ratings = make([]float64, len(l.Members))
	return l.freeze(learner, 0)
}

func (l *league) invite(name string) (*member, error) {
	m := &member{Name: name, Beaten: 0.5}
	baselines := agents.Baselines(l.spec.Name)
	if baselines[name] != nil {
		return m, nil
	}
	c, err := checkpoints.Open(name, l.spec.Name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no such file, and %w", suggest.Unknown("baseline", name, slices.Sorted(maps.Keys(baselines))))
	}
	if err == nil {
		err = c.Fits(l.spec)
	}
	if err == nil {
		m.Weights, err = checkpoints.New(l.spec, c.Network).Encode()
	}
	return m, err
}

// wake makes every member of the pool ready to play.
func (l *league) wake() error {
	for i, m := range l.Members {
		if m.Weights != nil && m.network == nil {
			c, err := checkpoints.Decode(m.Weights)
			if err != nil {
				return fmt.Errorf("opponent %s: %w", m.Name, err)
			}
			m.network = c.Network
		} else if m.Weights == nil && i < len(l.config.Opponents) {
			if m.baseline = agents.Baselines(l.spec.Name)[m.Name]; m.baseline == nil {
				return fmt.Errorf("%s has no baseline %q", l.spec.Name, m.Name)
			}
		}
	}
	return nil
}

func (l *league) learner() int { return len(l.Members) - 1 }

// chosen returns the numbers of the opponents that the user named.
func (l *league) chosen() (numbers []int) {
	for i := range l.config.Opponents {
		numbers = append(numbers, i)
	}
	return numbers
}

// pool returns the numbers of the past selves that still play.
func (l *league) pool() (numbers []int) {
	for i := len(l.config.Opponents); i < l.learner(); i++ {
		if l.Members[i].Weights != nil {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// freeze adds the learner as it is to the pool, in place of the past self that is easiest to beat if that is full.
func (l *league) freeze(learner *nn.Network, steps int64) (err error) {
	for pool := l.pool(); len(pool) >= l.config.Pool; pool = l.pool() {
		easiest := l.Members[slices.MaxFunc(pool, func(a, b int) int {
			return cmp.Compare(l.Members[a].Beaten, l.Members[b].Beaten)
		})]
		easiest.Weights, easiest.network = nil, nil
	}
	past := l.learner()
	l.Members[past] = &member{Name: fmt.Sprint("step ", steps), Beaten: 0.5}
	if l.Members[past].Weights, err = checkpoints.New(l.spec, learner).Encode(); err != nil {
		return err
	}
	l.Members, l.Ratings = append(l.Members, &member{Name: "learner"}), append(l.Ratings, l.Ratings[past])
	l.Meetings, l.Frozen = append(l.Meetings, eval.Meeting{A: l.learner(), B: past}), steps
	return l.wake()
}

// pick turns random bits into the opponent of an episode. All workers call it, so it changes nothing.
func (l *league) pick(random uint64) int {
	candidates := l.chosen()
	switch kind := hashrand.Float64(random, 1); {
	case kind < l.config.SelfShare:
		return itself
	case kind < l.config.SelfShare+l.config.PastShare || len(candidates) == 0:
		candidates = l.pool()
	}
	picked, total := itself, 0.0
	for _, i := range candidates {
		lost := 1 - l.Members[i].Beaten
		weight := lost*lost + leastWeight
		if total += weight; hashrand.Float64(random, 2, uint64(i)) < weight/total {
			picked = i
		}
	}
	return picked
}

// learn takes in the episodes of a rollout, after which the run has made the given steps.
func (l *league) learn(episodes []episode, learner *nn.Network, steps int64, metrics Metrics) error {
	var wins, games float64
	for _, e := range episodes {
		if e.opponent == itself {
			continue
		}
		wins, games = wins+e.win, games+1
		l.Members[e.opponent].Beaten += (e.win - l.Members[e.opponent].Beaten) / recentGames
		m := l.meeting(e.opponent)
		m.Wins, m.Games = m.Wins+e.win, m.Games+1
	}
	if games > 0 {
		metrics["win_rate"] = wins / games
		eval.Rate(l.Ratings, l.Meetings, ratingRounds)
	}
	metrics["rating"] = l.Ratings[l.learner()]
	if steps-l.Frozen >= l.config.FreezeEvery {
		return l.freeze(learner, steps)
	}
	return nil
}

// meeting returns the learner's record against an opponent. Its records are the last in the list.
func (l *league) meeting(opponent int) *eval.Meeting {
	for i := len(l.Meetings) - 1; i >= 0 && l.Meetings[i].A == l.learner(); i-- {
		if l.Meetings[i].B == opponent {
			return &l.Meetings[i]
		}
	}
	l.Meetings = append(l.Meetings, eval.Meeting{A: l.learner(), B: opponent})
	return &l.Meetings[len(l.Meetings)-1]
}

// examiner is the opponent in validation.
func (l *league) examiner() agents.Agent {
	switch first := l.Members[0]; {
	case len(l.config.Opponents) == 0:
		return agents.Random()
	case first.baseline != nil:
		return first.baseline
	default:
		return agents.Policy{Network: first.network}
	}
}

// A standing is a line of league.json.
type standing struct {
	Name   string   `json:"name"`
	Rating float64  `json:"rating"`
	Beaten *float64 `json:"beaten,omitempty"`
}

func (l *league) standings() (table []standing) {
	for _, i := range slices.Concat(l.chosen(), l.pool()) {
		table = append(table, standing{l.Members[i].Name, l.Ratings[i], &l.Members[i].Beaten})
	}
	return append(table, standing{Name: "learner", Rating: l.Ratings[l.learner()]})
}
