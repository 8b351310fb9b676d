package gym

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// startTied starts the command in a process group of its own, which keeps the terminal's Ctrl-C from it. The whole group
// is killed on release, or when this program ends in any way: it holds a pipe on which the kernel reports, by SIGKILL,
// that our end has closed. Pdeathsig would miss the programs that an environment starts.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, ours.Close())
	}
	group := -cmd.Process.Pid
	for _, setting := range [][2]int{{unix.F_SETOWN, group}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
		_, _ = unix.FcntlInt(theirs.Fd(), setting[0], setting[1]) // without it, Python still ends when its input does
	}
	return func() { _, _ = unix.Kill(group, unix.SIGKILL), ours.Close() }, nil
}
