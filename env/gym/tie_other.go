//go:build !unix

package gym

import "os/exec"

// startTied starts the command. Here Python outlives this program until it next reads its input.
func startTied(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }
