package child

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func start(t *testing.T, script string, memory int64, echo io.Writer) *Process {
	t.Helper()
	p, err := Start(exec.Command("sh", "-c", script), memory, echo)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

func TestAFloodIsCutOff(t *testing.T) {
	var echo strings.Builder
	p := start(t, "head -c 20000000 /dev/zero >&2; exit 4", 1<<30, &echo)
	_, _ = io.Copy(io.Discard, p.Stdout)
	if fate := p.Fate(); fate != "exited with code 4" || echo.Len() > maxEcho+100 {
		t.Errorf("it %s, and %d bytes were passed on", fate, echo.Len())
	}
}

func TestAProgramOverItsMemoryIsKilled(t *testing.T) {
	p := start(t, "exec sleep 60", 1, nil)
	_, _ = io.Copy(io.Discard, p.Stdout)
	if fate := p.Fate(); !strings.Contains(fate, "out of memory") {
		t.Errorf("it %s", fate)
	}
}

func TestKillTakesTheProgramsOwnChildrenToo(t *testing.T) {
	p := start(t, "sleep 60 & echo $!; wait", 1<<30, nil)
	var pid int
	if _, err := fmt.Fscan(bufio.NewReader(p.Stdout), &pid); err != nil {
		t.Fatal(err)
	}
	p.Kill()
	if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(command) > 0 {
		t.Errorf("%q is still running", command)
	}
}
