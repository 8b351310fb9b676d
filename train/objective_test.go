package train

import (
	"math"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/classic"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/toy"
)

func TestLossDerivativesMatchFiniteDifferences(t *testing.T) {
	samples := []Sample{{Advantage: 1, LogProb: -0.7}, {Advantage: -1, LogProb: -0.7, Fatal: 2}, {Advantage: 1, LogProb: -2}}
	for name, policy := range map[string]Loss{"ppo": ppo{0.2}.loss, "expert": (&expert{Config{LabelShare: 0.5, LabelTemperature: 1}}).loss} {
		goal := &objective{policy: policy, valueWeight: 0.5, entropyWeight: 0.1, fatalWeight: 0.3, fatalMargin: 5, valueMean: 2, valueDeviation: 4}
		for i, s := range samples {
			s.Legal, s.Label, s.Return = []bool{true, true, false}, []float32{0.2, 0.8, 0}, 1
			loss := func(x []float32) (total float32, d []float32) {
				d = make([]float32, 4)
				p := Prediction{Probs: make([]float32, 3)}
				logSum, entropy := nn.Softmax(p.Probs, x[:3], s.Legal), float32(0)
				for a, prob := range p.Probs {
					p.LogProbs, entropy = append(p.LogProbs, x[a]-logSum), entropy-prob*(x[a]-logSum)
				}
				total, d[3] = (&lossWorker{prediction: p}).loss(goal, &s, entropy, x[3], d[:3])
				return total, d
			}
			x := []float32{0.1, 0.2, 0.3, 0.4}
			_, analytic := loss(x)
			for j := range x {
				up, down := slices.Clone(x), slices.Clone(x)
				up[j], down[j] = x[j]+0.01, x[j]-0.01
				above, _ := loss(up)
				below, _ := loss(down)
				if numeric := (above - below) / 0.02; math.Abs(float64(numeric-analytic[j])) > 1e-3 {
					t.Errorf("%s, sample %d, input %d: %v, want %v", name, i, j, analytic[j], numeric)
				}
			}
		}
	}
}

func TestTheFatalLossLevelsOffAtItsMargin(t *testing.T) {
	slope := func(margin float64) float32 {
		p := Prediction{Probs: []float32{0.001, 0.999}, Gradient: make([]float32, 2)}
		fatalLoss(1, 1, margin, &p)
		return p.Gradient[0]
	}
	if low, high := slope(3), slope(11); low > 0.05 || high < 0.95 {
		t.Errorf("at log odds of -7 the slope is %v with a margin of 3, and %v with 11", low, high)
	}
}

func fatalMoves(game env.Game, depth int, value float32) uint64 {
	return fatalMovesAt(game, depth, value, 0.1, 5)
}

// fatalMovesAt gives every legal move the same probability.
func fatalMovesAt(game env.Game, depth int, value, probability float32, margin float64) uint64 {
	spec := game.Spec()
	s := Sample{Observation: env.NewObservation(spec), Value: value}
	s.Read(game, 0)
	probs := make([]float32, spec.Actions)
	for action, legal := range s.Legal {
		if legal {
			probs[action] = probability
		}
	}
	network := must(nn.New(nn.ShapeFor(spec, []int{16}, 0, ""), 1))
	newFatalFinder(spec, network, depth, margin).Label([]Decision{{Game: game, Sample: &s, Probs: probs}})
	return s.Fatal
}

func started(game env.Definition, level env.Level) env.Game {
	instance := must(game.Make(nil))
	if err := instance.Reset(level); err != nil {
		panic(err)
	}
	return instance
}

func TestFatalMovesAreThoseThatNothingSaves(t *testing.T) {
	// Going down from under the boulder leads into a dead end, where it falls on the player two frames later.
	cave := started(jsdash.Definition(), env.Level{Text: "#####\n#O###\n#A:*#\n#:###\n#####\n"})
	if shallow, deep := fatalMoves(cave, 0, 1), fatalMoves(cave, 2, 1); shallow != 0 || deep != 1<<jsdash.Down {
		t.Errorf("the fatal moves are %b at once and %b within two frames", shallow, deep)
	}

	if small, large := fatalMovesAt(cave, 2, 1, 1e-3, 5), fatalMovesAt(cave, 2, 1, 1e-3, 9); small != 0 || large == 0 {
		t.Errorf("unlikely moves are marked as %b with a small margin and %b with a large one", small, large)
	}
	// Death pays -0.1 here. It is to blame only if the network expected clearly more.
	if hopeful, doubtful := fatalMoves(cave, 2, 0.1), fatalMoves(cave, 2, -0.05); hopeful == 0 || doubtful != 0 {
		t.Errorf("the fatal moves are %b for a value of 0.1 and %b for -0.05", hopeful, doubtful)
	}

	maze := started(toy.Definition(), env.Level{Settings: env.Settings{"rooms": "1"}})
	best := maze.(*toy.Maze).Best()
	if fatal := fatalMoves(maze, 2, 1.1); fatal != 1<<((best+3)%toy.Doors)|1<<((best+1)%toy.Doors) {
		t.Errorf("door %d wins, and those marked are %b", best, fatal)
	}

	pole := started(classic.CartPole(), env.Level{})
	marked := 0
	for status, rewards := env.Running, make([]float32, 1); status == env.Running; status = pole.Step([]int{0}, rewards) {
		if fatalMoves(pole, 2, 50) == 0b11 {
			marked++
		}
	}
	if marked > 0 {
		t.Errorf("in %d states every move was marked, though none is to blame", marked)
	}
}
