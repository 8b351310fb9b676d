package train

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/toy"
)

func init() {
	agents.Register("roshambo", "rock", agents.AgentFunc(func(env.Game, int) agents.Player {
		return agents.PlayerFunc(func() int { return 0 })
	}))
}

func throws(dir string) []float32 {
	probs := make([]float32, 3)
	nn.Softmax(probs, nn.NewEvaluator(latest(dir).Network).Forward([][]env.Feature{{0}}).Logits(0), []bool{true, true, true})
	return probs
}

// Without the entropy bonus, self-play circles the equilibrium for ever. With it, it settles a little towards even chances.
func TestTheLeagueFindsTheEquilibrium(t *testing.T) {
	dir, config := t.TempDir(), small(toy.Roshambo(), 0)
	config.Horizon, config.Batch, config.Steps, config.FreezeEvery = 64, 1024, 1_000_000, 2000
	config.Entropy, config.FinalEntropy, config.LearningRate = 0.5, 0.12, 0.006
	trainUntil(t, dir, toy.Roshambo(), config, 0)
	for action, want := range []float32{0.25, 0.5, 0.25} {
		if got := throws(dir); math.Abs(float64(got[action]-want)) > 0.06 {
			t.Fatalf("it throws rock, paper and scissors with the chances %v", got)
		}
	}
}

func TestAChosenOpponentIsExploitedAndOutrated(t *testing.T) {
	dir, config := t.TempDir(), small(toy.Roshambo(), 60)
	config.Opponents, config.SelfShare, config.PastShare, config.LearningRate = []string{"rock"}, 0, 0, 0.01
	config.FreezeEvery = 10 * update
	trainUntil(t, dir, toy.Roshambo(), config, 0)
	last := logged(t, dir)[58]
	if throws(dir)[1] < 0.95 || last["rating"].(float64) < 400 || last["win_rate"].(float64) < 0.95 {
		t.Errorf("it throws %v, and logs %v", throws(dir), last)
	}
}

func TestOpponentsThatWinAreMetMoreOften(t *testing.T) {
	l := league{
		config:  &Config{SelfShare: 0.2, PastShare: 0.8},
		Members: []*member{{Weights: []byte{}, Beaten: 0.9}, {Weights: []byte{}, Beaten: 0.3}, {Beaten: 0}, {}},
	}
	met := map[int]float64{}
	for random := range uint64(10_000) {
		met[l.pick(random)] += 1e-4
	}
	for opponent, want := range map[int]float64{itself: 0.2, 0: 0.08, 1: 0.72, 2: 0} {
		if math.Abs(met[opponent]-want) > 0.015 {
			t.Errorf("opponent %d is met in %.3f of the games, not %.2f", opponent, met[opponent], want)
		}
	}
}

func TestALeagueResumesExactly(t *testing.T) {
	game := toy.Definition()
	config := small(game, 30)
	config.Set, config.Opponents = env.Settings{"seats": "3", "rooms": "8"}, []string{"random"}
	config.Pool, config.FreezeEvery, config.LearningRate = 2, 2*update, 0.02
	whole, broken := t.TempDir(), t.TempDir()
	trainUntil(t, whole, game, config, 0)
	for _, stop := range []int64{3, 4, 11, 20, 0} {
		trainUntil(t, broken, game, config, stop*update)
	}
	standings := func(dir string) string { return string(must(os.ReadFile(filepath.Join(dir, leagueFile)))) }
	if !reflect.DeepEqual(latest(whole).Network.Tensors(), latest(broken).Network.Tensors()) ||
		!reflect.DeepEqual(logged(t, whole), logged(t, broken)) || standings(whole) != standings(broken) {
		t.Error("the weights, the metrics or the standings differ")
	}
}

func TestNoDecisionIsLostBetweenTurns(t *testing.T) {
	config := small(toy.Definition(), 1)
	config.Set, config.SelfShare, config.PastShare = env.Settings{"seats": "3"}, 1, 0
	tr := must(newTrainer(toy.Definition(), &config, nil))
	learned, held := 0, 0
	for range 10 {
		if err := tr.collect(); err != nil {
			t.Fatal(err)
		}
		learned += len(tr.rollout.samples)
	}
	for _, game := range tr.state.Games {
		held += len(game.Waiting)
	}
	if held == 0 || learned+held != 10*update {
		t.Errorf("of %d decisions, %d were learned from and %d are held over", 10*update, learned, held)
	}
}
