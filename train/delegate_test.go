package train

import (
	"reflect"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/toy"
)

func init() { env.Register(toy.Definition()) }

func inShares(order ...int) Delegate {
	return func(job []byte) (results [][]byte, _ error) {
		for _, share := range order {
			results = append(results, must(Collect(job, share, 3)))
		}
		return results, nil
	}
}

func TestADelegatedRunEndsLikeALocalOne(t *testing.T) {
	expert, league := small(jsdash.Definition(), 3), small(toy.Definition(), 8)
	expert.Algo, expert.Curriculum, expert.Set = "expert", "stages", env.Settings{"frames": "30"}
	league.Set, league.FreezeEvery, league.Memory = env.Settings{"seats": "2"}, update, 16
	for _, config := range []Config{expert, league} {
		local, remote, game := t.TempDir(), t.TempDir(), must(env.Lookup(config.Game))
		trainUntil(t, local, game, config, 0)
		run := must(Create(remote, game, config))
		run.Delegate(inShares(0, 2, 1))
		wantError(t, run.Train(t.Context(), nil), "another job or share")
		run.Delegate(inShares(0, 1, 2))
		err := run.Train(t.Context(), nil)
		if run.Close(); err != nil || !reflect.DeepEqual(latest(local).Network.Tensors(), latest(remote).Network.Tensors()) ||
			!reflect.DeepEqual(logged(t, local), logged(t, remote)) {
			t.Errorf("%s: the weights or the metrics differ: %v", config.Game, err)
		}
	}
}
