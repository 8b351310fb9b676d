// Package gym makes a game of any Gymnasium environment with discrete actions. Importing it registers the names
// "gym:ID". The environments run in processes of the Python in DASHGYM_PYTHON, or else of python3, and none of those
// outlives this program.
package gym

import (
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/dashgym/dashgym/env"
)

func init() { env.RegisterFamily("gym", define) }

func define(id string) (env.Definition, error) {
	if id == "" || strings.Count(id, ":") > 1 {
		return env.Definition{}, fmt.Errorf("%q is no Gymnasium ID: want a name such as gym:CartPole-v1 or gym:module:Name-v0", id)
	}
	return env.Definition{
		Name:        "gym:" + id,
		Summary:     "a Gymnasium environment; --set gives its keywords",
		AnySettings: true,
		// Steps in Python are dear, and nothing is known of the rewards: update often, and keep exploring.
		Trainer: `{"envs": 64, "horizon": 64, "batch": 512, "lambda": 0.95, "entropy_floor": 0.8,
			"optimiser": "soap", "beta2": 0.99, "weight_decay": 0.05}`,
		New: func(settings env.Settings) (env.Game, error) {
			p, err := openPool(id, settings)
			if err != nil {
				return nil, err
			}
			return p.newGame(), nil
		},
		NewGroup: func(settings env.Settings, games int) (env.Group, error) {
			p, err := openPool(id, settings)
			if err != nil {
				return nil, err
			}
			return p.newGroup(games)
		},
	}, nil
}

// A pool is the processes that single games of one ID and one set of keywords share. They stay until the program ends.
type pool struct {
	ID       string       `json:"name"`
	Settings env.Settings `json:"settings"`

	mutex   sync.Mutex
	layout  *layout
	workers []*worker
}

var pools sync.Map // by the Python and the JSON of the pool

// openPool starts a process only the first time, to learn the spaces.
func openPool(id string, settings env.Settings) (*pool, error) {
	p := &pool{ID: id, Settings: settings.With(nil)}
	key, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	found, _ := pools.LoadOrStore(python()+string(key), p)
	p = found.(*pool)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.layout == nil {
		w, err := p.startWorker()
		if err != nil {
			return nil, err
		}
		p.layout, p.workers = w.layout, []*worker{w}
	}
	return p, nil
}

func (p *pool) startWorker() (*worker, error) {
	process, err := startProcess()
	if err != nil {
		return nil, p.blame(err)
	}
	w := &worker{process: process, layout: new(layout)}
	if err := w.describe(p); err != nil {
		process.kill()
		return nil, p.blame(err)
	}
	return w, nil
}

func (p *pool) blame(err error) error { return fmt.Errorf("gym:%s: %w", p.ID, err) }

// join returns the process with the fewest games, or a new one if all have some and there are cores to spare.
func (p *pool) join() (*worker, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.workers = slices.DeleteFunc(p.workers, (*worker).dead)
	if len(p.workers) < runtime.GOMAXPROCS(0) && !slices.ContainsFunc(p.workers, (*worker).idle) {
		w, err := p.startWorker()
		if err != nil {
			return nil, err
		}
		p.workers = append(p.workers, w)
	}
	w := slices.MinFunc(p.workers, func(a, b *worker) int { return int(a.guests.Load() - b.guests.Load()) })
	w.guests.Add(1)
	return w, nil
}

// take returns a process for the caller alone: an idle one, or else a new one.
func (p *pool) take() (w *worker, err error) {
	p.mutex.Lock()
	p.workers = slices.DeleteFunc(p.workers, (*worker).dead)
	if i := slices.IndexFunc(p.workers, (*worker).idle); i >= 0 {
		w = p.workers[i]
		p.workers = slices.Delete(p.workers, i, i+1)
	}
	p.mutex.Unlock()
	if w != nil {
		return w, nil
	}
	return p.startWorker()
}
