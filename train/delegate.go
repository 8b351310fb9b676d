package train

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"fmt"

	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/parallel"
	"github.com/dashgym/dashgym/train/internal/rollout"
)

// A Delegate has a rollout played elsewhere. It passes the job to [Collect] once for each of some number of shares, and
// returns the results in order. The run goes exactly as if it had played them itself.
type Delegate func(job []byte) (results [][]byte, err error)

// Delegate makes the run hand out the playing of its games from now on.
func (r *Run) Delegate(to Delegate) { r.trainer.delegate = to }

// A playedShare is a share of a rollout, as it travels.
type playedShare struct {
	Steps   int64  // of the run when the job was made
	First   int    // of its games
	Games   []byte // their states, as JSON
	Rollout rollout.Rollout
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
	config, err := settingsOf(saved, game)
	if err != nil {
		return nil, err
	}
	config.Workers = 1
	remove, err := config.unpackLesson(saved)
	defer remove()
	if err != nil {
		return nil, err
	}
	t, err := prepare(game, &config, saved, nil)
	if err != nil {
		return nil, err
	}
	if t.valueIsScaled() {
		t.network.SetValueScale(t.state.Returns.scale())
	}
	from, to := parallel.Share(config.Envs, shares, share)
	states := t.state.Games[from:to]
	games, err := rollout.Restore(t.rolloutConfig(), states, from)
	if err != nil {
		return nil, err
	}
	defer games.Close()
	played, err := games.Collect(t.state.Steps)
	if err != nil {
		return nil, err
	}
	result := playedShare{Steps: t.state.Steps, First: from, Rollout: *played}
	if result.Games, err = json.Marshal(states); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(result)
	return data.Bytes(), err
}

// valueIsScaled is false until a run that started from trained weights has made its first update.
func (t *trainer) valueIsScaled() bool {
	return t.config.NormaliseValue && (t.config.From == "" || t.state.Returns.Weight > 0)
}

func (t *trainer) job() (job []byte, err error) {
	players := *t
	if players.state.Lesson, err = t.config.packLesson(); err != nil {
		return nil, err
	}
	players.state.Magnet, players.state.Average, players.state.Exploiters = nil, nil, nil // only learning needs them
	if _, ok := t.algorithm.(*alphaZero); ok {                                            // its buffer is large, and is of no use in playing
		players.algorithm, players.state.Algorithm = nil, nil
	}
	c, err := players.snapshot()
	if err != nil {
		return nil, err
	}
	// Collect puts the value's scale back, and so rounds as this process would.
	c.Network, c.Optimiser = t.network.Clone(), nil
	c.Network.SetValueScale(0, 1)
	return c.Encode()
}

// collectElsewhere changes the games' states only once every share is in, so that a failure leaves a run that can be saved.
func (t *trainer) collectElsewhere() (*rollout.Rollout, error) {
	job, err := t.job()
	if err != nil {
		return nil, err
	}
	results, err := t.delegate(job)
	if err != nil {
		return nil, err
	}
	whole := new(rollout.Rollout)
	var games []rollout.GameState
	for i, result := range results {
		var share playedShare
		var states []rollout.GameState
		if gob.NewDecoder(bytes.NewReader(result)).Decode(&share) != nil || json.Unmarshal(share.Games, &states) != nil ||
			share.Steps != t.state.Steps || share.First != len(games) {
			return nil, fmt.Errorf("result %d is damaged, or of another job or share", i+1)
		}
		games = append(games, states...)
		whole.Add(&share.Rollout)
	}
	if len(games) != t.config.Envs {
		return nil, fmt.Errorf("the results hold %d of the %d games", len(games), t.config.Envs)
	}
	copy(t.state.Games, games)
	return whole, nil
}
