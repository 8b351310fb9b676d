package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dashgym/dashgym/agents/nn"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/train/internal/teacher"
)

func init() {
	Register("imitate", newImitation)
	RegisterDefaults("imitate", `{"envs": 32, "horizon": 256, "batch": 512, "learning_rate": 0.003, "lambda": 0.95,
		"entropy": 0, "final_entropy": 0, "entropy_floor": 0, "fatal_weight": 0, "curriculum": "none",
		"magnet": 0, "barrier": 0, "final_barrier": 0, "average": 0}`)
}

// imitation is behavioural cloning and, on the states that the learner reaches by itself, DAgger (Ross et al., 2011).
// The value learns the returns of whoever played, so that PPO or a search can go on from the result.
//
// A label is the teacher's probability of each action.
type imitation struct {
	name   string
	source teacher.Source
}

func newImitation(c Config, game env.Game) (Algorithm, error) {
	if (c.Teacher == "") == (c.Demonstrations == "") {
		return nil, errors.New("imitate needs either a teacher or demonstrations: give --teacher AGENT or --demonstrations FILE")
	}
	definition, err := env.Lookup(c.Game)
	if err != nil {
		return nil, err
	}
	a := &imitation{name: cmp.Or(c.Teacher, c.Demonstrations)}
	if c.Teacher != "" {
		a.source, err = teacher.Open(definition, teacher.Config{
			Name: c.Teacher, Settings: c.Set, Share: c.TeacherShare, Seed: c.Seed, Search: c.Search, Strategy: c.Strategy, Nodes: c.Nodes,
		})
		return a, err
	}
	if c.Curriculum != "none" {
		return nil, errors.New("demonstrations bring their own levels, so the curriculum has to be none")
	}
	a.source, err = teacher.Read(definition, game, c.Demonstrations)
	return a, err
}

func (a *imitation) NewLabeller(*nn.Network) Labeller { return a.source.NewLabeller() }

func (a *imitation) Learn(update *Update) error {
	var labelled, agreed float64
	for _, s := range update.Samples {
		if s.Label != nil {
			labelled, agreed = labelled+1, agreed+float64(s.Agreement)
		}
	}
	if labelled == 0 && update.Steps == 0 {
		return fmt.Errorf("%s made no move that is one of the network's actions, so there is nothing to learn", a.name)
	}
	update.Metrics["labelled"], update.Metrics["agreement"] = labelled/float64(len(update.Samples)), agreed/labelled
	err := update.Descend(update.Samples, crossEntropy)
	update.Metrics.dropRatios()
	return err
}

// checkTeacher refuses settings that only imitation reads, since they would silently do nothing.
func (c *Config) checkTeacher() error {
	switch {
	case c.Algo != "imitate" && slices.Contains([]string{"ppo", "expert", "alphazero"}, c.Algo) && c.Teacher+c.Demonstrations != "":
		return fmt.Errorf("%s learns from no teacher or demonstrations: add --algo imitate", c.Algo)
	case c.Search && c.Teacher == "":
		return errors.New("search is for the teacher of --algo imitate: give --teacher AGENT")
	case c.Strategy != "" && !c.Search:
		return errors.New("strategy is for a teacher that searches: add --search")
	}
	return nil
}
