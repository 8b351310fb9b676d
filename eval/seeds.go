package eval

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dashgym/dashgym/env"
)

// MaxSeeds limits the size of a set of seeds.
const MaxSeeds = 1_000_000

const defaultValidationSeeds = 100

// ParseSeeds returns the levels of a set of seeds: "official" or "validation", either with ":N" for the first N,
// or a list such as "1-200,305".
func ParseSeeds(set string, game env.Definition) ([]env.Level, error) {
	levels, err := parseSeeds(strings.TrimSpace(set), game)
	if err != nil {
		return nil, fmt.Errorf("seeds %.60q: %w", set, err)
	}
	return levels, nil
}

// ValidationLevels returns the first n levels that are kept for tuning and for choosing checkpoints.
func ValidationLevels(n int) []env.Level { return appendRange(nil, env.FirstValidationSeed, uint64(n)) }

// Repeat returns the levels on which level files are played: each file with each of the seeds, which then decide the
// game's chance, the players' dice and the agent's side. With no seeds, a file has the seed 0 the first time that it
// is given, 1 the next time, and so on. With no files it returns the seeds.
func Repeat(files, seeds []env.Level) (levels []env.Level, err error) {
	if len(files) == 0 {
		return seeds, nil
	}
	if len(files)*len(seeds) > MaxSeeds {
		return nil, fmt.Errorf("%d level files on %d seeds are more than the limit of %d episodes", len(files), len(seeds), MaxSeeds)
	}
	given := map[string]uint64{}
	for _, file := range files {
		if len(seeds) == 0 {
			file.Seed, given[file.Name] = given[file.Name], given[file.Name]+1
			levels = append(levels, file)
		}
		for _, seed := range seeds {
			file.Seed = seed.Seed
			levels = append(levels, file)
		}
	}
	return levels, nil
}

func parseSeeds(set string, game env.Definition) (levels []env.Level, err error) {
	name, _, _ := strings.Cut(set, ":")
	switch name {
	case "official":
		if len(game.OfficialSeeds) == 0 {
			return nil, fmt.Errorf("%s has no official seeds", game.Name)
		}
		n, err := countAfterColon(set, len(game.OfficialSeeds), len(game.OfficialSeeds))
		for _, seed := range game.OfficialSeeds[:n] {
			levels = append(levels, env.Level{Seed: seed})
		}
		return levels, err
	case "validation":
		n, err := countAfterColon(set, defaultValidationSeeds, env.FirstTrainingSeed-env.FirstValidationSeed)
		return ValidationLevels(n), err
	}
	for item := range strings.SplitSeq(set, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 63)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 63)
		switch {
		case firstErr != nil || lastErr != nil:
			return nil, fmt.Errorf("%.30q is not a seed or a range: want official[:N], validation[:N] or a list such as 1-200,305", item)
		case last < first:
			return nil, fmt.Errorf("the range %s runs backwards", item)
		case last-first >= uint64(MaxSeeds-len(levels)):
			return nil, fmt.Errorf("more than the limit of %d seeds", MaxSeeds)
		}
		levels = appendRange(levels, first, last-first+1)
	}
	return levels, nil
}

func countAfterColon(set string, standard, most int) (int, error) {
	_, count, given := strings.Cut(set, ":")
	if !given {
		return standard, nil
	}
	n, err := strconv.Atoi(count)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("want a count from 1 to %d after the colon", most)
	}
	return n, nil
}

func appendRange(levels []env.Level, first, n uint64) []env.Level {
	for i := range n {
		levels = append(levels, env.Level{Seed: first + i})
	}
	return levels
}
