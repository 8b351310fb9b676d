//go:build !linux

package child

import (
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) (release func()) { return func() {} }

func killAll(process *os.Process) { _ = process.Kill() }

func interruptAll(process *os.Process) { _ = process.Signal(os.Interrupt) }

func residentBytes(int) int64 { return 0 }
