package env_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/toy"
)

func start(t testing.TB, config env.VectorConfig) (*env.Vector, *env.Batch) {
	t.Helper()
	vector, err := env.NewVector(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(vector.Close)
	batch, err := vector.Reset()
	if err != nil {
		t.Fatal(err)
	}
	return vector, batch
}

func stepRandomly(t testing.TB, vector *env.Vector, actions []int, step int) {
	for i := range actions {
		actions[i] = int(hashrand.Uint64(uint64(step), uint64(i)) % jsdash.Moves)
	}
	if _, err := vector.Step(actions); err != nil {
		t.Fatal(err)
	}
}

func TestAnEndingKeepsItsLastObservationAndItsKind(t *testing.T) {
	vector, batch := start(t, env.VectorConfig{Game: toy.Definition(), Settings: env.Settings{"cut": "1"}, Games: 2})
	best := func(i int) int { return vector.Game(i).(*toy.Maze).Best() }
	_, level := vector.Episode(0)
	if _, err := vector.Step([]int{best(0), (best(1) + 1) % toy.Doors}); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(batch.Status, []env.Status{env.Truncated, env.Terminated}) {
		t.Errorf("statuses %v", batch.Status)
	}
	room := func(o env.Observation) int { return int(o.Features[1]) - toy.Doors }
	if e := batch.Endings[0]; room(e.Last) != 1 || e.Steps != 1 || e.Level.Seed != level.Seed {
		t.Errorf("the ending is %+v", e)
	}
	if episode, next := vector.Episode(0); room(batch.Observations[0]) != 0 || episode != 1 || next.Seed == level.Seed {
		t.Error("the observation is not the first of a new episode")
	}
}

func TestResultsDoNotDependOnWorkers(t *testing.T) {
	config := env.VectorConfig{Game: jsdash.Definition(), Settings: env.Settings{"frames": "40"}, Games: 7, Seed: 3}
	one, oneBatch := start(t, config)
	config.Workers = 3
	three, threeBatch := start(t, config)
	actions := make([]int, config.Games)
	for step := range 100 {
		stepRandomly(t, one, actions, step)
		stepRandomly(t, three, actions, step)
		if !reflect.DeepEqual(oneBatch, threeBatch) {
			t.Fatalf("step %d differs", step)
		}
	}
}

func TestSteppingAllocatesNothing(t *testing.T) {
	vector, _ := start(t, env.VectorConfig{Game: jsdash.Definition(), Settings: env.Settings{"frames": "30"}, Games: 4, Workers: 2})
	actions, step := make([]int, 4), 0
	episodes := func() { // each call spans resets
		for range 30 {
			step++
			stepRandomly(t, vector, actions, step)
		}
	}
	for range 30 { // lets the games' buffers grow
		episodes()
	}
	if allocations := testing.AllocsPerRun(20, episodes); allocations > 0 {
		t.Errorf("%v allocations in 30 steps", allocations)
	}
}

func TestNeighbouringSeedsShareNoLevels(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(4) {
		vector, _ := start(t, env.VectorConfig{Game: toy.Definition(), Games: 100, Seed: seed})
		for i := range 100 {
			_, level := vector.Episode(i)
			seen[level.Seed] = true
		}
	}
	if len(seen) != 400 {
		t.Errorf("400 games had %d different levels", len(seen))
	}
}

func TestTrainingSeedsAvoidEvaluationSeeds(t *testing.T) {
	game := jsdash.Definition()
	for _, reserved := range append([]uint64{0, 1, env.FirstValidationSeed, env.FirstTrainingSeed - 1}, game.OfficialSeeds...) {
		seed := game.TrainingSeed(reserved << 32) // bits that would give that very seed
		if seed < env.FirstTrainingSeed || seed >= 1<<32 || slices.Contains(game.OfficialSeeds, seed) {
			t.Errorf("training would play seed %d", seed)
		}
	}
}

func TestWrongActionsAreAnError(t *testing.T) {
	vector, _ := start(t, env.VectorConfig{Game: toy.Definition(), Games: 2})
	for _, actions := range [][]int{{0}, {0, -1}, {0, toy.Doors}} {
		if _, err := vector.Step(actions); err == nil {
			t.Errorf("%v was accepted", actions)
		}
	}
}

func BenchmarkVector(b *testing.B) {
	for _, games := range []int{100, 1000} {
		b.Run(fmt.Sprint(games, "games"), func(b *testing.B) {
			vector, _ := start(b, env.VectorConfig{Game: jsdash.Definition(), Games: games})
			actions := make([]int, games)
			for step := 0; b.Loop(); step++ {
				stepRandomly(b, vector, actions, step)
			}
		})
	}
}

func ExampleVector() {
	vector, err := env.NewVector(env.VectorConfig{Game: jsdash.Definition(), Games: 8, Workers: 2, Seed: 1})
	if err != nil {
		panic(err)
	}
	defer vector.Close()
	batch, err := vector.Reset()
	actions := slices.Repeat([]int{int(jsdash.Stay)}, 8)
	for err == nil && batch.Status[0] == env.Running {
		batch, err = vector.Step(actions)
	}
	fmt.Println("the first game ended after", batch.Endings[0].Steps, "steps")
	// Output: the first game ended after 1200 steps
}
