// Package child runs other people's programs so that they cannot hurt this one: their output is bounded,
// their memory is watched where the system allows, and they do not outlive it.
package child

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxEcho       = 1 << 20 // of a program's output that is passed on
	tailBytes     = 16 << 10
	watchInterval = 50 * time.Millisecond
	exitGrace     = time.Second // between closing its output and exiting
)

// A Process is a running program.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.Reader

	cmd     *exec.Cmd
	stdout  *os.File
	exited  chan struct{}
	limit   int64
	starved atomic.Bool

	mutex  sync.Mutex
	echo   io.Writer
	echoed int
	tail   []byte // the end of its standard error
}

// Program returns the full path of an executable file, which is never looked for on the system's path.
func Program(path string) (string, error) {
	full, err := filepath.Abs(path)
	if err == nil {
		_, err = exec.LookPath(full)
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be run: %w", path, errors.Unwrap(err))
	}
	return full, nil
}

// Start runs the command, and kills it if it holds more than memoryLimit bytes. If echo is not nil it gets the first
// mebibyte of the program's standard error. The caller must call Kill.
func Start(cmd *exec.Cmd, memoryLimit int64, echo io.Writer) (*Process, error) {
	p := &Process{cmd: cmd, exited: make(chan struct{}), limit: memoryLimit, echo: echo}
	var err error
	if p.Stdin, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	// Not StdoutPipe, which is closed on exit, before its last lines have been read.
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	p.Stdout, p.stdout = reader, reader
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = writer, stderrWriter{p}, exitGrace

	started := make(chan error)
	go func() {
		release := isolate(cmd)
		defer release()
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait() // Fate reads the outcome
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	go p.watchMemory()
	return p, nil
}

func (p *Process) watchMemory() {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-p.exited:
			return
		case <-ticker.C:
			if residentBytes(p.cmd.Process.Pid) > p.limit {
				p.starved.Store(true)
				killAll(p.cmd.Process)
			}
		}
	}
}

// Kill stops the program and any that it has started, and waits until it has gone.
func (p *Process) Kill() {
	killAll(p.cmd.Process)
	<-p.exited
	_ = p.stdout.Close()
}

// Interrupt sends SIGINT, on systems that have it.
func (p *Process) Interrupt() { interruptAll(p.cmd.Process) }

// Await waits a while for the program to exit, and reports whether it has.
func (p *Process) Await(limit time.Duration) bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(limit):
		return false
	}
}

// Success is the [Process.Fate] of a program that has ended well.
const Success = "exited with code 0"

// Fate says how a program that has closed its output ended, as the rest of a sentence about it.
func (p *Process) Fate() string {
	if !p.Await(2 * exitGrace) {
		return "closed its output"
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch state := p.cmd.ProcessState; {
	case p.starved.Load():
		return fmt.Sprintf("ran out of memory: it passed the limit of %d MiB", p.limit>>20)
	case !state.Exited() && bytes.Contains(p.tail, []byte("out of memory")):
		return "ran out of memory"
	case state.Exited():
		return fmt.Sprintf("exited with code %d", state.ExitCode())
	default:
		return fmt.Sprintf("was stopped (%v)", state)
	}
}

// Echo passes on some of the program's output, within the limit.
func (p *Process) Echo(text []byte) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.echo == nil || p.echoed >= maxEcho {
		return
	}
	if p.echoed += len(text); p.echoed >= maxEcho {
		text = []byte("\n[the rest of the bot's output is left out]\n")
	}
	_, _ = p.echo.Write(text)
}

type stderrWriter struct{ *Process }

func (w stderrWriter) Write(text []byte) (int, error) {
	w.Echo(text)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.tail = append(w.tail, text...)
	w.tail = w.tail[max(0, len(w.tail)-tailBytes):]
	return len(text), nil
}
