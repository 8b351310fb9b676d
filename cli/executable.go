package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/checkpoints"
	"github.com/dashgym/dashgym/cli/internal/payload"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/textfile"
)

const maxProgramBytes = 1 << 30

// An exported bot is an executable that is running as one.
type exported struct {
	policy   agents.Policy
	thinking time.Duration
	settings env.Settings
	args     []string
}

// executable returns a copy of the runtime, or of this program if that is "", which plays as the checkpoint.
func executable(runtime string, c *checkpoints.Checkpoint, p payload.Payload) (program []byte, err error) {
	if runtime == "" {
		if runtime, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	program, err = textfile.ReadBinary(runtime, maxProgramBytes)
	if err != nil {
		return nil, err
	}
	p.Checkpoint, err = (&checkpoints.Checkpoint{Info: c.Info, Network: c.Network}).Encode()
	if err != nil {
		return nil, err
	}
	if program, err = payload.Attach(program, p); err != nil {
		return nil, fmt.Errorf("%s: %w", runtime, err)
	}
	return program, nil
}

// runExported plays as the bot that this program was exported as, if it was.
func runExported(ctx context.Context) (was bool, err error) {
	p, err := payload.Mine()
	if p == nil {
		return err != nil, err
	}
	c, err := checkpoints.Decode(p.Checkpoint)
	if err != nil {
		return true, err
	}
	if err := checkServable(c, p.Settings); err != nil {
		return true, err
	}
	bot := exported{agents.Policy{Network: c.Network, Likeliest: p.Likeliest}, p.Thinking, p.Settings, os.Args[1:]}
	return true, contests[c.Info.Game].serve(ctx, bot)
}

// checkServable checks that this build can serve the checkpoint, which another build may have exported.
func checkServable(c *checkpoints.Checkpoint, settings env.Settings) error {
	game, err := lookupGame(c.Info.Game)
	if err != nil {
		return err
	}
	instance, err := game.New(settings)
	if err != nil {
		return err
	}
	if contests[game.Name].serve == nil {
		return fmt.Errorf("%s has no executable bots", game.Name)
	}
	return c.Fits(instance.Spec())
}

// isProgram reports whether an agent's name is that of an executable file and not of a checkpoint.
func isProgram(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 9)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || strings.HasSuffix(name, ".safetensors") {
		return false
	}
	if _, err := file.Read(head); err == nil && string(head[6:]) == "\x00\x00{" { // how a checkpoint's header starts
		return false
	}
	return info.Mode()&0o111 != 0 || strings.HasSuffix(name, ".exe") || string(head[:2]) == "#!"
}
