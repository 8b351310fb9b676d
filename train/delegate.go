package train

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
)

// A Delegate has a rollout played elsewhere. It passes the job to [Collect] once for each of some number of shares, and
// returns the results in order. The run goes exactly as if it had played them itself.
type Delegate func(job []byte) (results [][]byte, err error)

// Delegate makes the run hand out the playing of its games from now on.
func (r *Run) Delegate(to Delegate) { r.trainer.delegate = to }

// A harvest is a share of a rollout, as it travels.
type harvest struct {
	Steps    int64 // of the run when the job was made
	First    int
	Games    []byte // their states, as JSON
	Samples  []sentSample
	Episodes []sentEpisode
}

type sentSample struct {
	Features                   []env.Feature
	Legal                      []bool
	Action                     int
	LogProb, Advantage, Target float32
	Probs, Gains               []float32 // of its label
}

type sentEpisode struct {
	Ticket               ticket
	Opponent, Steps      int
	Win, Score, Surprise float64
	Counters             []float64
}

// Collect plays one share of a [Delegate]'s job. It needs nothing else, so it can be run anywhere, and again.
func Collect(job []byte, share, shares int) ([]byte, error) {
	saved, err := checkpoints.Decode(job)
	if err != nil {
		return nil, err
	}
	game, err := env.Lookup(saved.Info.Game)
	if err != nil {
		return nil, err
	}
	config := DefaultConfig(game)
	if err := config.parse(saved.Info.Settings, "."); err != nil {
		return nil, fmt.Errorf("the job's settings: %w", err)
	}
	t, _, err := blankTrainer(game, &config)
	if err == nil {
		err = t.restoreState(saved)
	}
	if err != nil {
		return nil, err
	}
	from, to := parallel.Share(config.Envs, shares, share)
	c, err := newCollector(t, from, to, true)
	if err != nil {
		return nil, err
	}
	t.collectors = []*collector{c}
	if err := t.collect(); err != nil {
		return nil, err
	}
	return t.pack(from, to)
}

func (t *trainer) pack(from, to int) (_ []byte, err error) {
	h := harvest{Steps: t.state.Steps, First: from}
	if h.Games, err = json.Marshal(t.state.Games[from:to]); err != nil {
		return nil, err
	}
	for _, s := range t.rollout.samples {
		sent := sentSample{Features: s.features, Legal: s.legal, Action: s.action, LogProb: s.logProb, Advantage: s.advantage, Target: s.target}
		if s.label != nil {
			sent.Probs, sent.Gains = s.label.probs, s.label.gains
		}
		h.Samples = append(h.Samples, sent)
	}
	for _, e := range t.rollout.episodes {
		h.Episodes = append(h.Episodes, sentEpisode{e.ticket, e.opponent, e.steps, e.win, e.score, e.surprise, e.counters})
	}
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(h)
	return data.Bytes(), err
}

// collectElsewhere changes the games' states only once every share is in, so that a failure leaves a run that can be saved.
func (t *trainer) collectElsewhere() error {
	c, err := t.snapshot()
	if err != nil {
		return err
	}
	c.Optimiser = nil
	job, err := c.Encode()
	if err != nil {
		return err
	}
	results, err := t.delegate(job)
	if err != nil {
		return err
	}
	t.rollout = rollout{t.rollout.samples[:0], t.rollout.episodes[:0]}
	var games []gameState
	for i, result := range results {
		var h harvest
		var played []gameState
		if gob.NewDecoder(bytes.NewReader(result)).Decode(&h) != nil || json.Unmarshal(h.Games, &played) != nil ||
			h.Steps != t.state.Steps || h.First != len(games) {
			return fmt.Errorf("result %d is damaged, or of another job or share", i+1)
		}
		games = append(games, played...)
		t.rollout.unpack(h)
	}
	if len(games) != t.config.Envs {
		return fmt.Errorf("the results hold %d of the %d games", len(games), t.config.Envs)
	}
	copy(t.state.Games, games)
	return nil
}

func (r *rollout) unpack(h harvest) {
	for _, sent := range h.Samples {
		s := sample{features: sent.Features, legal: sent.Legal, action: sent.Action, logProb: sent.LogProb, advantage: sent.Advantage, target: sent.Target}
		if sent.Probs != nil {
			s.label = &label{sent.Probs, sent.Gains}
		}
		r.samples = append(r.samples, s)
	}
	for _, e := range h.Episodes {
		r.episodes = append(r.episodes, episode{
			ticket: e.Ticket, opponent: e.Opponent, steps: e.Steps, win: e.Win, score: e.Score, surprise: e.Surprise, counters: e.Counters,
		})
	}
}
