//go:build unix && !linux

package gym

import (
	"os/exec"
	"syscall"
)

// startTied starts the command in a process group of its own, which keeps the terminal's Ctrl-C from it, and which
// release kills. If this program is killed, worker.py notices.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
