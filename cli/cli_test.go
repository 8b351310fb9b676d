package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/textfile"
)

// TestMain lets a test run this very binary as the program, so as to signal and kill it.
func TestMain(m *testing.M) {
	if os.Getenv("DASHGYM_TEST_AS_MAIN") != "" {
		Main()
	}
	m.Run()
}

func call(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	status = run(t.Context(), strings.Fields(line), &out, &errs)
	return status, out.String(), errs.String()
}

func succeed(t *testing.T, line string) string {
	t.Helper()
	status, stdout, stderr := call(t, line)
	if status != 0 {
		t.Fatalf("%s: exit status %d: %s", line, status, stderr)
	}
	return stdout
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return value
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

const tinyRun = "train jsdash --envs 16 --horizon 16 --batch 256 --hidden 16 --workers 2 --validation-seeds 2 --set frames=50 "

func TestFromTrainingToABot(t *testing.T) {
	t.Chdir(t.TempDir())
	_, _, progress := call(t, tinyRun+"--steps 1024 --validate-every 512")
	if !strings.Contains(progress, "100%") || strings.ContainsAny(progress, "\r\x1b") {
		t.Errorf("the progress is not plain lines: %q", progress)
	}
	succeed(t, "train jsdash --resume --steps 1536")
	if about := decode[inspection](t, succeed(t, "inspect runs/jsdash/latest.safetensors --json")); about.Steps != 1536 || !about.Resumable {
		t.Errorf("got %+v", about)
	}
	if r := decode[report](t, succeed(t, "eval jsdash --agent runs/jsdash --history --seeds 1-2 --json")); len(r.Agents) != 3 || len(r.Differences) != 2 {
		t.Errorf("got %+v", r)
	}
	succeed(t, "plot runs/jsdash --out curve.svg --metric kl --x time")
	succeed(t, "export jsdash --agent runs/jsdash --out bot.js")
	if !strings.Contains(read(t, "curve.svg"), ">kl<") || !strings.Contains(read(t, "bot.js"), "exports.play") {
		t.Error("the curve or the bot is not what was asked for")
	}
}

func TestFineTuningKeepsAnAgentStrong(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "train jsdash --from pretrained --steps 30000 --workers 2 --validation-seeds 40")
	if about := decode[inspection](t, succeed(t, "inspect runs/jsdash --json")); *about.Validation < 280 {
		t.Errorf("it scores %v", *about.Validation)
	}
}

func TestRecordsReplayToTheirScores(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, how := range []string{"", "--moves likeliest", "--agent greedy", "--search --nodes 100000", "--realtime=virtual"} {
		r := decode[report](t, succeed(t, "eval jsdash --seeds 5,3 --records games.jsonl --json "+how))
		lines := textfile.Lines(succeed(t, "replay jsdash games.jsonl --json"))
		if r.Total == 0 {
			t.Errorf("%q scores nothing", how)
		}
		for i, seed := range []uint64{5, 3} {
			e, replayed := r.Episodes[i], decode[jsdash.Tally](t, lines[i])
			if *e.Seed != seed || e.Score != float64(replayed.Score) || (e.Dropped != nil) != strings.Contains(how, "realtime") {
				t.Errorf("%q: %+v replays as %+v", how, e, replayed)
			}
		}
	}
	succeed(t, "replay jsdash games.jsonl --record 2 --from 5 --to 9 --out game.gif")
	if !strings.HasPrefix(read(t, "game.gif"), "GIF89a") {
		t.Error("not a GIF")
	}
}

func TestThePretrainedPolicyIsStrong(t *testing.T) {
	if r := decode[report](t, succeed(t, "eval jsdash --seeds validation:40 --json")); r.Mean < 280 {
		t.Errorf("its mean is %v", r.Mean)
	}
}

func TestTheRunnersLogAndClosingLines(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "cave.txt", "\ufeff######\r\n#A***#\r\n######\r\n\r\n")
	const totals = "Game ended by the player\nScore: 6\nDiamonds collected: 3\nHot streaks: 1\nLongest streak: 3\n" +
		"Duration: 4 frames, 40 seconds\nCave: cave.txt\n"
	if got := succeed(t, "play jsdash --agent greedy -c cave.txt -m -i 10000 -T 9 -f -l log.json"); got != totals+"Log written to log.json\n" {
		t.Errorf("got %q", got)
	}
	if log := decode[jsdash.Log](t, read(t, "log.json")); log.Commands != "rrrq" || log.LimitTime != 90 || log.Perf.Processed != 4 {
		t.Errorf("got %+v", log)
	}
	if got := succeed(t, "play jsdash --replay log.json"); got != totals {
		t.Errorf("the replay printed %q", got)
	}
	succeed(t, "play jsdash -s 1 -g 12x10 -b 0 --freq-dirt 1 -d dump.txt")
	if cave := read(t, "dump.txt"); strings.Count(cave, ":") != 10*8-1 {
		t.Errorf("dumped %q", cave)
	}
}

func TestBadCallsGetOneLineAndTheRightStatus(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "ragged.txt", "####\n#A#\n####\n")
	write(t, "logs.jsonl", `{"seed":1,"commands":""}`+"\n"+`{"seed":1,"commands":"x"}`)
	write(t, "config.json", `{"gama": 1}`)
	write(t, "bad.safetensors", "not a checkpoint at all")
	for line, want := range map[string]struct {
		status int
		text   string
	}{
		"trian":                                      {2, "train"},
		"train":                                      {2, "missing argument"},
		"train jsdahs":                               {2, `"jsdash"`},
		"play snake -q":                              {2, "unknown game"},
		"train jsdash --steps 0":                     {2, "above 0"},
		"train jsdash --steps 1 --minutes 1":         {2, "steps"},
		"train jsdash --gamma NaN":                   {2, "gamma"},
		"train jsdash --config config.json":          {2, `config.json: unknown key "gama": the nearest is "gamma"`},
		"train jsdash --out .":                       {1, "already holds a run"},
		"eval jsdash --agent gredy":                  {2, `"greedy"`},
		"eval jsdash --agent bad.safetensors":        {1, "bad.safetensors: not a checkpoint"},
		"eval jsdash --agent gone.js":                {1, "gone.js"},
		"eval jsdash --seeds 9-1":                    {2, "backwards"},
		"eval jsdash --set width=5":                  {2, "width"},
		"eval jsdash --budget 1":                     {2, "--search"},
		"eval jsdash --levels ragged.txt":            {1, "ragged.txt: cave row 2"},
		"replay jsdash logs.jsonl --json":            {1, "logs.jsonl: line 2"},
		"export jsdash":                              {2, "--out"},
		"export jsdash --agent greedy --out a.js":    {2, "baseline"},
		"plot . --out a.jpg":                         {2, ".png"},
		"play jsdash":                                {2, "terminal"},
		"play jsdash --cave ragged.txt --seed 1":     {2, "incompatible"},
		"play jsdash -s 1 --freq-steel 1 -d out.txt": {1, "no playable cave"},
	} {
		status, _, stderr := call(t, line)
		if status != want.status || !strings.Contains(stderr, want.text) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: exit status %d and %q; want %+v", line, status, stderr, want)
		}
	}
	if _, err := os.Stat("runs"); err == nil {
		t.Error("a refused call left a directory behind")
	}
}
