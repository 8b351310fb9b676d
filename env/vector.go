package env

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/parallel"
)

// VectorConfig says what a [Vector] holds.
type VectorConfig struct {
	Game     Definition
	Settings Settings
	Games    int
	Workers  int    // goroutines that step the games; 0 means 1. Results do not depend on it.
	Seed     uint64 // fixes the training levels that are played, unless Level is set

	// Level, if set, picks the level of each game's episodes, which count from 0. Several workers may call it at once.
	Level func(game int, episode uint64) Level
	// Ending, if set, sees each game whose episode has ended, before it is reset. Several workers may call it at once.
	Ending func(game int, ended Game)
}

// An Observation is what one seat sees.
type Observation struct {
	Features []Feature
	Legal    []bool
	Acting   bool
}

// NewObservation returns an observation with room for anything that a game of this spec shows.
func NewObservation(spec Spec) Observation {
	return Observation{Features: make([]Feature, 0, spec.MaxActive), Legal: make([]bool, spec.Actions)}
}

// Read fills the observation from the game.
func (o *Observation) Read(game Game, seat int) {
	o.Features = game.Observe(seat, o.Features, o.Legal)
	o.Acting = Acting(game, seat)
}

// An Ending is what is kept of an episode after its game has been reset.
type Ending struct {
	Last     Observation
	Level    Level
	Steps    int
	Score    float64
	Counters []float64
}

// A Batch is the result of a step. Status has one element for each game. The other slices have one for each seat of
// each game, at game*Seats + seat, so with one seat all are indexed alike. The next step overwrites it.
type Batch struct {
	Observations []Observation // where an episode has just ended, the first of the next one
	Rewards      []float32
	Status       []Status
	Endings      []Ending // meaningful where Status is not Running
}

// A Vector steps many games together and starts a new episode in each as soon as one ends.
// Its methods must not be called concurrently.
type Vector struct {
	config  VectorConfig
	spec    Spec
	slots   []slot
	batch   Batch
	actions []int
	started bool

	wake []chan struct{} // one for each worker but the first, which is the caller
	errs []error
	done sync.WaitGroup
}

type slot struct {
	game    Game
	level   Level
	episode uint64
	steps   int
}

// NewVector makes the games. Call Reset before Step, and Close when done.
func NewVector(config VectorConfig) (*Vector, error) {
	if config.Games < 1 {
		return nil, fmt.Errorf("a vector needs at least one game, not %d", config.Games)
	}
	config.Workers = max(1, min(config.Workers, config.Games))
	v := &Vector{config: config, slots: make([]slot, config.Games), errs: make([]error, config.Workers)}
	for i := range v.slots {
		game, err := config.Game.New(config.Settings)
		if err != nil {
			return nil, err
		}
		v.slots[i].game = game
	}
	v.spec = v.slots[0].game.Spec()
	v.batch = newBatch(v.spec, config.Games)
	for worker := 1; worker < config.Workers; worker++ {
		wake := make(chan struct{}, 1)
		v.wake = append(v.wake, wake)
		go func() {
			for range wake {
				v.errs[worker] = v.stepShare(worker)
				v.done.Done()
			}
		}()
	}
	return v, nil
}

func newBatch(spec Spec, games int) Batch {
	seats := games * spec.Seats
	batch := Batch{
		Observations: make([]Observation, seats),
		Rewards:      make([]float32, seats),
		Status:       make([]Status, games),
		Endings:      make([]Ending, seats),
	}
	for i := range seats {
		batch.Observations[i] = NewObservation(spec)
		batch.Endings[i] = Ending{Last: NewObservation(spec), Counters: make([]float64, len(spec.Counters))}
	}
	return batch
}

// Spec describes the games.
func (v *Vector) Spec() Spec { return v.spec }

// Game returns one of the games, to look at or copy but not to step.
func (v *Vector) Game(i int) Game { return v.slots[i].game }

// Episode returns the number and the level of the episode that game i is in.
func (v *Vector) Episode(i int) (uint64, Level) { return v.slots[i].episode, v.slots[i].level }

// Reset starts every game's first episode.
func (v *Vector) Reset() (*Batch, error) {
	for i := range v.slots {
		if err := v.begin(i, 0); err != nil {
			return nil, err
		}
	}
	clear(v.batch.Rewards)
	clear(v.batch.Status)
	v.started = true
	return &v.batch, nil
}

func (v *Vector) begin(i int, episode uint64) error {
	s := &v.slots[i]
	s.level, s.episode, s.steps = v.level(i, episode), episode, 0
	if err := s.game.Reset(s.level); err != nil {
		return fmt.Errorf("%v: %w", s.level, err)
	}
	v.observe(i)
	return nil
}

// Step plays one action for each seat of each game. It allocates nothing unless the games do.
func (v *Vector) Step(actions []int) (*Batch, error) {
	if !v.started {
		return nil, errors.New("a vector steps only after Reset and before Close")
	}
	if len(actions) != len(v.batch.Rewards) {
		return nil, fmt.Errorf("got %d actions for %d seats", len(actions), len(v.batch.Rewards))
	}
	for i, action := range actions {
		if action < 0 || action >= v.spec.Actions {
			return nil, fmt.Errorf("action %d is %d: want 0 to %d", i, action, v.spec.Actions-1)
		}
	}
	v.actions = actions
	v.done.Add(len(v.wake))
	for _, wake := range v.wake {
		wake <- struct{}{}
	}
	v.errs[0] = v.stepShare(0)
	v.done.Wait()
	return &v.batch, errors.Join(v.errs...)
}

// Close stops the workers.
func (v *Vector) Close() {
	for _, wake := range v.wake {
		close(wake)
	}
	v.wake, v.started = nil, false
}

func (v *Vector) stepShare(worker int) error {
	seats := v.spec.Seats
	from, to := parallel.Share(len(v.slots), v.config.Workers, worker)
	for i := from; i < to; i++ {
		s := &v.slots[i]
		v.batch.Status[i] = s.game.Step(v.actions[i*seats:][:seats], v.batch.Rewards[i*seats:][:seats])
		s.steps++
		if v.batch.Status[i] == Running {
			v.observe(i)
			continue
		}
		v.keepEnding(i)
		if err := v.begin(i, s.episode+1); err != nil {
			return err
		}
	}
	return nil
}

func (v *Vector) observe(i int) {
	for seat := range v.spec.Seats {
		v.batch.Observations[i*v.spec.Seats+seat].Read(v.slots[i].game, seat)
	}
}

func (v *Vector) keepEnding(i int) {
	s := &v.slots[i]
	if v.config.Ending != nil {
		v.config.Ending(i, s.game)
	}
	for seat := range v.spec.Seats {
		ending := &v.batch.Endings[i*v.spec.Seats+seat]
		ending.Last.Read(s.game, seat)
		ending.Level, ending.Steps, ending.Score = s.level, s.steps, s.game.Score(seat)
		if counter, ok := s.game.(Counter); ok {
			counter.Count(seat, ending.Counters)
		}
	}
}

func (v *Vector) level(i int, episode uint64) Level {
	if v.config.Level != nil {
		return v.config.Level(i, episode)
	}
	return Level{Seed: v.config.Game.TrainingSeed(hashrand.Uint64(v.config.Seed, uint64(i), episode))}
}
