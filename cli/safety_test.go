//go:build unix

package cli

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

// program returns a command that runs this very binary as dashgym, from a shell script in which it is "$0".
func program(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script, os.Args[0])
	cmd.Env = append(os.Environ(), "DASHGYM_TEST_AS_MAIN=1")
	return cmd
}

func TestNoOutputDestroysAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, tinyRun+"--steps 256 --out run")
	succeed(t, "eval jsdash --agent random --seeds 1 --records log.gif")
	write(t, "cave.txt", "#####\n#A**#\n#####\n")
	write(t, "mine.map", "#####\n#R\\L#\n#####\n")
	write(t, "route.txt", "RR")
	write(t, "bot.js", "exports.play = function*(){}")
	write(t, "bot.lua", "function tick() end")
	write(t, "agent.onnx", read(t, "run/best.safetensors"))
	if err := errors.Join(os.Symlink("cave.txt", "soft"), os.Link("cave.txt", "hard"), os.Link("run/metrics.jsonl", "curve.svg")); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"eval jsdash --levels cave.txt --records ./cave.txt", "eval jsdash --levels cave.txt --records soft", "eval jsdash --levels soft --records hard",
		"eval jsdash --agent run --records run/best.safetensors", "eval shelesnake --against bot.lua --records bot.lua",
		"export jsdash --agent run --out run/config.json", "export jsdash --agent agent.onnx --out agent.onnx",
		"play jsdash --ai bot.js --log bot.js", "play jsdash greedy --cave cave.txt --log soft", "play jsdash greedy --cave soft --records cave.txt",
		"play lifter mine.map --route R --records mine.map", "play lifter mine.map --route-file route.txt --records route.txt",
		"play shelesnake bot.lua --records bot.lua", "replay jsdash log.gif --out log.gif", "plot run --out curve.svg",
	} {
		output := line[strings.LastIndex(line, " ")+1:]
		before := read(t, output)
		if status, _, stderr := call(t, line); status == 0 || !strings.Contains(stderr, "choose another name") || read(t, output) != before {
			t.Errorf("%s: status %d: %s", line, status, stderr)
		}
	}
}

func TestAClosedPipeLosesNoRecords(t *testing.T) {
	t.Chdir(t.TempDir())
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	for _, line := range []string{"eval lifter --agent random --seeds 1-3 --json", "play poker tight 2 --games 3", "play lifter --route LDR --steps"} {
		cmd := program(t, `exec "$0" `+line+" --records r.jsonl")
		cmd.Stdout, cmd.Stderr = writer, writer
		if _ = cmd.Run(); cmd.ProcessState.ExitCode() != 141 || read(t, "r.jsonl") == "" || os.Remove("r.jsonl") != nil {
			t.Errorf("%s: %v", line, cmd.ProcessState)
		}
	}
}

func TestNohupKeepsARunAndAServerGoing(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "export poker --out server")
	for _, line := range []string{`"$0" train sealed --steps 1e12`, "env PORT=0 HOST= ./server"} {
		for _, trap := range []string{"", "trap '' HUP; "} { // which is what nohup does
			if trap == "" && signal.Ignored(syscall.SIGHUP) {
				continue // the tests are under nohup themselves
			}
			cmd := program(t, "rm -rf runs; "+trap+"exec "+line)
			log, err := cmd.StderrPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("it does not start:", err)
			}
			_, _ = log.Read(make([]byte, 1)) // by now it listens for signals
			ended := make(chan error, 1)
			go func() { _, _ = io.Copy(io.Discard, log); ended <- cmd.Wait() }()
			if err := cmd.Process.Signal(syscall.SIGHUP); err != nil {
				t.Fatal(err)
			}
			if trap != "" {
				select {
				case <-ended:
					t.Fatalf("SIGHUP stopped %s", line)
				case <-time.After(300 * time.Millisecond):
					_ = cmd.Process.Signal(syscall.SIGTERM)
				}
			}
			<-ended
		}
	}
}

func TestAUsersGameExportsAsAnExecutable(t *testing.T) {
	t.Chdir(t.TempDir())
	succeed(t, "train sealed --steps 5000")
	succeed(t, "export sealed --agent runs/sealed --moves likeliest --out bot")
	if out, err := program(t, "./bot --help me").Output(); err != nil || string(out) != "[--help me] 0\n" {
		t.Errorf("got %q, %v", out, err)
	}
	write(t, "windows", "MZ\x00dashgym payload 1\x00")
	if out := succeed(t, "export sealed --agent runs/sealed --runtime windows --out bot"); !strings.Contains(out, "bot.exe") || read(t, "bot.exe") == "" {
		t.Errorf("for Windows: %s", out)
	}
}

func TestTheHintAfterTrainingWorksForAnyName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"random", "-x", "it's  {a,b} ~[x]", "a\x1b\nb"} {
		var stdout bytes.Buffer
		run(t.Context(), []string{"train", "sealed", "--out", name}, &stdout, io.Discard)
		_, hint, _ := strings.Cut(strings.TrimSpace(stdout.String()), "Score it with: dashgym")
		if _, err := exec.LookPath("bash"); err != nil {
			t.Skip("there is no bash")
		}
		cmd := exec.CommandContext(t.Context(), "bash", "-c", `"$0"`+hint+" --seeds 1 --json", os.Args[0])
		cmd.Env = program(t, "").Env
		if out, err := cmd.Output(); err != nil || !strings.HasPrefix(decode[report](t, string(out)).Method, "policy") {
			t.Errorf("%q: %q gives %s, %v", name, hint, out, err)
		}
	}
}
