package train

import (
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/internal/bestreply"
)

// seeksEquilibrium is true of self-play in a game with hidden information. A score against random play says nothing of
// that, since the policy that beats it most is one that never stops raising.
func (t *trainer) seeksEquilibrium() bool {
	return t.game.HiddenInformation && t.state.League != nil && len(t.config.Opponents) == 0 && t.config.Version > 1
}

// validateExactly scores the policy by what a best reply leaves it, and keeps the checkpoint. It reports false, having
// done nothing, unless the run seeks an equilibrium of a game that is small enough.
func (r *Run) validateExactly(u *unlogged) (done bool, err error) {
	t := r.trainer
	if !t.seeksEquilibrium() || t.unlisted {
		return false, nil
	}
	if t.tree == nil {
		t.tree, err = bestreply.NewTree(t.game, t.config.Set)
		if t.unlisted = errors.Is(err, bestreply.ErrNotExact); t.unlisted {
			return false, nil
		}
	}
	var reply bestreply.Result
	if err == nil {
		reply, err = t.tree.Against(agents.Policy{Network: t.player()})
	}
	if err != nil {
		return true, fmt.Errorf("validate: %w", err)
	}
	score := -reply.Gain()
	u.Metrics["validation_score"], u.Metrics["exploitability"], t.state.Validation.Validated = score, reply.Gain(), t.state.Steps
	c, err := t.checkpoint(t.player())
	if err != nil {
		return true, err
	}
	c.Info.Validation = &score
	return true, r.dir.Keep(c, t.config.Keep)
}
