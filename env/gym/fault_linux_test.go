package gym

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dashgym/dashgym/env"
)

const hangSeed = 3

// playFaulty plays an episode in a group. The seed picks the fault.
func playFaulty(t *testing.T, pids string, seed int) error {
	vector, err := env.NewVector(env.VectorConfig{
		Game: lookUp(t, "samples:Faulty-v0"), Settings: env.Settings{"pids": pids}, Games: 2,
		Level: func(int, uint64) env.Level { return env.Level{Seed: uint64(seed)} },
	})
	must(t, err)
	defer vector.Close()
	_, err = vector.Reset()
	for step := 0; err == nil && step < 5; step++ {
		_, err = vector.Step([]int{0, 1})
	}
	return err
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("still waiting for", what)
		}
	}
}

func awaitGone(t *testing.T, pids string) {
	t.Helper()
	text, err := os.ReadFile(pids)
	must(t, err)
	for pid := range strings.FieldsSeq(string(text)) {
		await(t, "the end of process "+pid, func() bool {
			_, err := os.Readlink("/proc/" + pid + "/exe")
			return err != nil
		})
	}
}

func TestAFaultIsNamedAndLeavesNoProcess(t *testing.T) {
	for seed, want := range []string{
		"RuntimeError in step (", "SystemExit", `(exit status 3) after printing "last words"`, "did not answer within 2s",
		"observation[1] is NaN", "has the shape (3,)", "step has to return", "",
	} {
		t.Run(want, func(t *testing.T) {
			if seed == hangSeed {
				t.Setenv("DASHGYM_GYM_TIMEOUT", "2")
			}
			pids := filepath.Join(t.TempDir(), "pids")
			if err := playFaulty(t, pids, seed); want == "" {
				must(t, err)
			} else {
				wantError(t, err, want)
			}
			awaitGone(t, pids)
		})
	}
}

func TestASingleGameFailsAloneAndItsProcessIsReplaced(t *testing.T) {
	game, err := lookUp(t, "samples:Faulty-v0").Make(env.Settings{"pids": filepath.Join(t.TempDir(), "pids")})
	must(t, err)
	for _, c := range []struct {
		seed  uint64
		score float64
	}{{2, 2}, {7, 5}} {
		must(t, game.Reset(env.Level{Seed: c.seed}))
		for status := env.Running; status == env.Running; {
			status = game.Step([]int{0}, []float32{0})
		}
		if err := game.(env.Failer).Err(); game.Score(0) != c.score || (err != nil) != (c.seed == 2) {
			t.Errorf("seed %d scored %v, with the error %v", c.seed, game.Score(0), err)
		}
	}
}

func TestAKilledProgramLeavesNoProcess(t *testing.T) {
	if pids := os.Getenv("DASHGYM_TEST_PIDS"); pids != "" {
		must(t, playFaulty(t, pids, hangSeed))
	}
	lookUp(t, "samples:Faulty-v0")
	pids := filepath.Join(t.TempDir(), "pids")
	cmd := exec.Command(os.Args[0], "-test.run="+t.Name())
	cmd.Env = append(os.Environ(), "DASHGYM_TEST_PIDS="+pids)
	must(t, cmd.Start())
	await(t, "the hang", func() bool {
		text, _ := os.ReadFile(pids)
		return strings.Contains(string(text), "hanging")
	})
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	awaitGone(t, pids)
}
