package jsdash

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"

	"github.com/dashgym/dashgym/internal/textfile"
)

func TestContestLogsReplayAndTheirSeedsRegenerate(t *testing.T) {
	file, err := os.Open("../../../shared/jsdash/contest-logs.jsonl.gz")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the contest's logs are not in ../shared")
	}
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	scored := 0
	err = textfile.EachJSON(file, 1<<20, func(record []byte) error {
		log, err := ParseLog(record)
		if err != nil || log.Totals == nil {
			return err
		}
		scored++
		playback, err := replay(record)
		if err != nil {
			return err
		}
		for playback.Next() {
		}
		if got := playback.Result().(replayResult).Tally; got != log.Tally {
			t.Errorf("%s on seed %d: got %+v, want %+v", log.Script, *log.Seed, got, log.Tally)
		}
		cave := log.Cave
		log.Cave = nil
		world, err := log.Start()
		if err == nil && !slices.Equal(world.Rows(), cave) {
			t.Errorf("seed %d gives another cave", *log.Seed)
		}
		return err
	})
	if err != nil || scored != 5223 {
		t.Fatalf("replayed %d of 5223 logs: %v", scored, err)
	}
}
