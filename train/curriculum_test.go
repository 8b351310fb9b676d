package train

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/hashrand"
	"github.com/dashgym/dashgym/internal/toy"
)

func picks(c curriculum, match func(ticket) bool) (share float64) {
	for i := range uint64(2000) {
		if match(c.pick(hashrand.Uint64(i))) {
			share += 1.0 / 2000
		}
	}
	return share
}

func TestStagesPromoteOnResultsAndKeepEarlierOnes(t *testing.T) {
	config := small(toy.Definition(), 1)
	config.Curriculum, config.StageMix = "stages", 0.25
	c := must(newTrainer(toy.Definition(), &config, nil)).curriculum
	for _, step := range []struct {
		episodes int
		score    float64
		want     string
	}{{5, 1, "short"}, {100, 0.5, "short"}, {20, 1, "long"}, {100, 1, "long"}} {
		episodes := make([]episode, step.episodes)
		for i := range episodes {
			episodes[i].score = step.score
		}
		if c.learn(episodes, 0, Metrics{}); c.stage() != step.want {
			t.Errorf("after %+v the stage is %s", step, c.stage())
		}
	}
	if share := picks(c, func(t ticket) bool { return c.level(t).Settings["rooms"] == "1" }); share < 0.2 || share > 0.3 {
		t.Errorf("%.2f of the levels are from the first stage", share)
	}
}

func TestReplayFavoursSurprisingLevels(t *testing.T) {
	config := small(toy.Definition(), 1)
	config.Curriculum = "replay"
	c := newCurriculum(&config, toy.Definition(), env.Spec{})
	var episodes []episode
	for seed := range uint64(30) {
		episodes = append(episodes, episode{ticket: ticket{Seed: seed}, surprise: float64(seed)})
	}
	c.learn(episodes, 1, Metrics{})
	share := func(seed uint64) float64 { return picks(c, func(t ticket) bool { return t.Seed == seed }) }
	if share(29) < 3*share(20) || share(20) == 0 || share(19) > 0 {
		t.Errorf("shares: %.3f of the first, %.3f of the tenth, %.3f of one forgotten", share(29), share(20), share(19))
	}
	if fresh := picks(c, func(t ticket) bool { return t.Seed >= env.FirstTrainingSeed }); fresh < 0.45 || fresh > 0.55 {
		t.Errorf("%.2f of the levels are new", fresh)
	}
}

func TestOwnStagesPlayLevelFilesAndOutliveThem(t *testing.T) {
	files, dir, game := t.TempDir(), t.TempDir(), jsdash.Definition()
	for name, text := range map[string]string{
		"one.txt":  "####\r\n#A*#\r\n####\r\n",
		"own.json": "\ufeff" + `{"stages": [{"name": "mine", "levels": ["one.txt"]}]}`,
	} {
		if err := os.WriteFile(filepath.Join(files, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	config := small(game, 2)
	if err := config.Read(filepath.Join(files, "own.json")); err != nil {
		t.Fatal(err)
	}
	trainUntil(t, dir, game, config, update)
	if err := os.RemoveAll(files); err != nil {
		t.Fatal(err)
	}
	trainUntil(t, dir, game, must(SavedConfig(dir, game)), 0)
	if last := logged(t, dir)[1]; last["stage_name"] != "mine" || last["score"] != 1.0 {
		t.Errorf("the last line is %v", last)
	}
}
