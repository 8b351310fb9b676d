// Package league chooses a learner's opponents, by prioritised fictitious self-play (Vinyals et al., 2019), and rates them.
package league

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
	// Itself stands for the learner where the number of an opponent is expected.
	Itself = -1
	// recentGames is about how many games an opponent's win rate is taken over.
	recentGames = 100
	// leastWeight keeps a beaten opponent coming back, so that the learner does not forget how to beat it.
	leastWeight  = 0.05
	ratingRounds = 10
)

// Config says whom the learner meets, and how often.
type Config struct {
	Spec                 env.Spec
	Opponents            []string // baselines and checkpoints
	SelfShare, PastShare float64
	FreezeEvery          int64   // steps
	Pool                 int     // past selves, and as many exploiters
	ExploiterShare       float64 // of the episodes, once there is one; the other shares divide the rest
}

// A Result is how the learner did in one episode.
type Result struct {
	Opponent int
	Win      float64
}

// A League is the learner's opponents. Its exported fields are saved with the run.
type League struct {
	config Config

	// Members are the chosen opponents, then every generation of the learner and every exploiter. The last is the
	// learner as it is now.
	Members  []*member      `json:"members"`
	Ratings  []float64      `json:"ratings"`
	Meetings []eval.Meeting `json:"meetings"`
	Frozen   int64          `json:"frozen"` // the step at which the last generation was
}

type member struct {
	Name      string  `json:"name"`
	Weights   []byte  `json:"weights,omitempty"` // a checkpoint, unless it is a baseline or has left the pool
	Beaten    float64 `json:"beaten"`            // how often the learner has lately beaten it
	Exploiter bool    `json:"exploiter,omitempty"`

	baseline agents.Agent
	network  *nn.Network
}

// New returns a league that is ready after Start, or once it has been restored from JSON and woken.
func New(config Config) *League { return &League{config: config} }

// Start fills a new league with the chosen opponents and the learner's first weights. If target is not nil, it is
// the network that the opponents' names stand for.
func (l *League) Start(learner, target *nn.Network) error {
	for _, name := range l.config.Opponents {
		m, err := l.invite(name, target)
		if err != nil {
			return fmt.Errorf("opponent %s: %w", name, err)
		}
		l.Members = append(l.Members, m)
	}
	l.Members = append(l.Members, &member{Name: "learner"})
	l.Ratings = make([]float64, len(l.Members))
	return l.freeze(learner, 0)
}

func (l *League) invite(name string, target *nn.Network) (m *member, err error) {
	if m = (&member{Name: name, Beaten: 0.5}); target != nil {
		m.Weights, err = checkpoints.New(l.config.Spec, target).Encode()
		return m, err
	}
	baselines := agents.Baselines(l.config.Spec.Name)
	if baselines[name] != nil {
		return m, nil
	}
	c, err := checkpoints.Open(name, l.config.Spec.Name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no such file, and %w", suggest.Unknown("baseline", name, slices.Sorted(maps.Keys(baselines))))
		if len(baselines) == 1 {
			err = fmt.Errorf(`%w; a built-in game's baselines come with import _ "github.com/dashgym/dashgym/contest/%s"`, err, l.config.Spec.Name)
		}
	}
	if err == nil {
		err = c.Fits(l.config.Spec)
	}
	if err == nil {
		m.Weights, err = checkpoints.New(l.config.Spec, c.Network).Encode()
	}
	return m, err
}

// Wake makes every member of the pool ready to play.
func (l *League) Wake() error {
	for i, m := range l.Members {
		if m.Weights != nil && m.network == nil {
			c, err := checkpoints.Decode(m.Weights)
			if err != nil {
				return fmt.Errorf("opponent %s: %w", m.Name, err)
			}
			if m.network = c.Network; c.Info.FeatureVersion != l.config.Spec.FeatureVersion {
				m.baseline = agents.Policy{Network: c.Network} // which finds its own view of the game
			}
		} else if m.Weights == nil && i < len(l.config.Opponents) {
			if m.baseline = agents.Baselines(l.config.Spec.Name)[m.Name]; m.baseline == nil {
				return fmt.Errorf("%s has no baseline %q", l.config.Spec.Name, m.Name)
			}
		}
	}
	return nil
}

// MostBytes returns the size of all the weights that the league will hold once its pool is full.
func (l *League) MostBytes(learnerBytes int) int {
	size := l.config.Pool * learnerBytes
	for _, i := range l.chosen() {
		size += len(l.Members[i].Weights)
	}
	return size
}

func (l *League) learner() int { return len(l.Members) - 1 }

// chosen returns the numbers of the opponents that the user named.
func (l *League) chosen() (numbers []int) {
	for i := range l.config.Opponents {
		numbers = append(numbers, i)
	}
	return numbers
}

// pool returns the numbers of the past selves, or else of the exploiters, that still play.
func (l *League) pool(exploiters bool) (numbers []int) {
	for i := len(l.config.Opponents); i < l.learner(); i++ {
		if m := l.Members[i]; m.Weights != nil && m.Exploiter == exploiters {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// makeRoom retires the member of a full pool that is easiest to beat.
func (l *League) makeRoom(exploiters bool) {
	for pool := l.pool(exploiters); len(pool) >= l.config.Pool; pool = l.pool(exploiters) {
		easiest := l.Members[slices.MaxFunc(pool, func(a, b int) int {
			return cmp.Compare(l.Members[a].Beaten, l.Members[b].Beaten)
		})]
		easiest.Weights, easiest.network = nil, nil
	}
}

// succeed adds the learner's next generation, which starts with the rating of the past one.
func (l *League) succeed(past int) {
	l.Members, l.Ratings = append(l.Members, &member{Name: "learner"}), append(l.Ratings, l.Ratings[past])
	l.Meetings = append(l.Meetings, eval.Meeting{A: l.learner(), B: past})
}

// freeze adds the learner as it is to the pool of past selves.
func (l *League) freeze(learner *nn.Network, steps int64) (err error) {
	l.makeRoom(false)
	past := l.learner()
	l.Members[past] = &member{Name: fmt.Sprint("step ", steps), Beaten: 0.5}
	if l.Members[past].Weights, err = checkpoints.New(l.config.Spec, learner).Encode(); err != nil {
		return err
	}
	l.succeed(past)
	l.Frozen = steps
	return l.Wake()
}

// Pick turns random bits into the opponent of an episode. All workers call it, so it changes nothing.
func (l *League) Pick(random uint64) int {
	var candidates []int
	if hashrand.Float64(random, 3) < l.config.ExploiterShare {
		candidates = l.pool(true)
	}
	switch kind := hashrand.Float64(random, 1); {
	case len(candidates) > 0:
	case kind < l.config.SelfShare:
		return Itself
	case kind < l.config.SelfShare+l.config.PastShare || len(l.config.Opponents) == 0:
		candidates = l.pool(false)
	default:
		candidates = l.chosen()
	}
	picked, total := Itself, 0.0
	for _, i := range candidates {
		lost := 1 - l.Members[i].Beaten
		weight := lost*lost + leastWeight
		if total += weight; hashrand.Float64(random, 2, uint64(i)) < weight/total {
			picked = i
		}
	}
	return picked
}

// Learn takes in the episodes of a rollout, after which the run has made the given steps.
func (l *League) Learn(results []Result, learner *nn.Network, steps int64, metrics map[string]float64) error {
	var wins, games float64
	for _, e := range results {
		if e.Opponent == Itself {
			continue
		}
		wins, games = wins+e.Win, games+1
		l.Members[e.Opponent].Beaten += (e.Win - l.Members[e.Opponent].Beaten) / recentGames
		m := l.meeting(e.Opponent)
		m.Wins, m.Games = m.Wins+e.Win, m.Games+1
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
func (l *League) meeting(opponent int) *eval.Meeting {
	for i := len(l.Meetings) - 1; i >= 0 && l.Meetings[i].A == l.learner(); i-- {
		if l.Meetings[i].B == opponent {
			return &l.Meetings[i]
		}
	}
	l.Meetings = append(l.Meetings, eval.Meeting{A: l.learner(), B: opponent})
	return &l.Meetings[len(l.Meetings)-1]
}

// Player returns what plays for an opponent: a baseline, or else a network, or neither if it has left the pool.
func (l *League) Player(opponent int) (agents.Agent, *nn.Network) {
	return l.Members[opponent].baseline, l.Members[opponent].network
}

// ValidationOpponent is the first of the chosen opponents, or random play if there are none.
func (l *League) ValidationOpponent() agents.Agent {
	switch first := l.Members[0]; {
	case len(l.config.Opponents) == 0:
		return agents.Random()
	case first.baseline != nil:
		return first.baseline
	default:
		return agents.Policy{Network: first.network}
	}
}

// A Standing is a line of league.json.
type Standing struct {
	Name   string   `json:"name"`
	Rating float64  `json:"rating"`
	Beaten *float64 `json:"beaten,omitempty"`
}

// Standings lists those who still play, and last the learner.
func (l *League) Standings() (table []Standing) {
	for _, i := range slices.Concat(l.chosen(), l.pool(false), l.pool(true)) {
		table = append(table, Standing{l.Members[i].Name, l.Ratings[i], &l.Members[i].Beaten})
	}
	return append(table, Standing{Name: "learner", Rating: l.Ratings[l.learner()]})
}
