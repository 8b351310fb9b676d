package plot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/plot/plotter"

	"github.com/dashgym/dashgym/internal/suggest"
	"github.com/dashgym/dashgym/internal/textfile"
)

const (
	maxMetricsBytes = 1 << 30
	maxConfigBytes  = 1 << 20
)

// A curve is one metric of one run.
type curve struct {
	name     string
	settings string // all but the seed, so that repeats of an experiment are equal
	points   plotter.XYs
	stages   []stageStart
}

type stageStart struct {
	x    float64
	name string
}

// readCurve reads a run's directory or a metrics file. The run may still be going on.
func readCurve(path, metric, axis string) (*curve, error) {
	c := &curve{name: filepath.Clean(path)}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		c.settings = readSettings(filepath.Join(path, "config.json"))
		path = filepath.Join(path, "metrics.jsonl")
	}
	text, err := textfile.Read(path, maxMetricsBytes)
	if err != nil {
		return nil, err
	}
	if err := c.parse(text, metric, axis); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

func (c *curve) parse(text []byte, metric, axis string) error {
	if whole := bytes.LastIndexByte(text, '\n') + 1; !json.Valid(text[whole:]) {
		text = text[:whole] // the trainer is in the middle of this line
	}
	known := map[string]bool{}
	err := textfile.EachJSON(bytes.NewReader(text), maxMetricsBytes, func(data []byte) error {
		var line map[string]any
		if err := textfile.Unmarshal(data, &line); err != nil {
			return err
		}
		x, ok := line[axis].(float64)
		if !ok {
			return fmt.Errorf("there is no number %q", axis)
		}
		if name, ok := line["stage_name"].(string); ok && (c.stages == nil || c.stages[len(c.stages)-1].name != name) {
			c.stages = append(c.stages, stageStart{x, name})
		}
		if y, ok := line[metric].(float64); ok {
			c.points = append(c.points, plotter.XY{X: x, Y: y})
		} else if c.points == nil {
			for name, value := range line {
				if _, isNumber := value.(float64); isNumber {
					known[name] = true
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case len(c.points) > 0:
		slices.SortStableFunc(c.points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		return nil
	case len(known) == 0:
		return errors.New("there are no metrics yet")
	}
	return suggest.Unknown("metric", metric, slices.Sorted(maps.Keys(known)))
}

// readSettings returns "" if the run has no settings to be grouped by.
func readSettings(path string) string {
	var settings map[string]any
	text, err := textfile.Read(path, maxConfigBytes)
	if err != nil || json.Unmarshal(text, &settings) != nil {
		return ""
	}
	delete(settings, "seed")
	return fmt.Sprint(settings)
}

// groupRepeats puts together the curves of runs that differ only by seed.
func groupRepeats(curves []*curve) [][]*curve {
	var groups [][]*curve
	for _, c := range curves {
		i := slices.IndexFunc(groups, func(g []*curve) bool { return c.settings != "" && g[0].settings == c.settings })
		if i < 0 {
			groups = append(groups, []*curve{c})
		} else {
			groups[i] = append(groups[i], c)
		}
	}
	return groups
}
