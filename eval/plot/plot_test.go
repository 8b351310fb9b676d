package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"
)

func writeRun(t *testing.T, name, config, metrics string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	err := errors.Join(os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "config.json"), []byte(config), 0o600),
		os.WriteFile(filepath.Join(dir, "metrics.jsonl"), []byte(metrics), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

const running = `{"steps":1,"seconds":1,"score":1,"stage_name":"<easy>"}
{"steps":2,"seconds":2}
{"steps":3,"seconds":3,"score":5,"stage_name":"hard"}
{"steps":4,"sec`

func TestChartsGroupRepeatsAndKeepNamesAsText(t *testing.T) {
	chart := Chart{Metric: "score", Format: "svg", Runs: []string{
		writeRun(t, "a&b", `{"seed":1,"gamma":1}`, running),
		writeRun(t, "repeat", `{"seed":2,"gamma":1}`, running),
		writeRun(t, "other", `{"seed":1,"gamma":0}`, `{"steps":1,"seconds":1,"score":0}`),
	}}
	svg, err := chart.Render()
	if err != nil || xml.Unmarshal(svg, new(struct{})) != nil {
		t.Fatalf("not well-formed: %v", err)
	}
	for _, want := range []string{"a&amp;b and 1 more by seed", "other<", "&lt;easy&gt;", ">hard<", ">steps<", ">score<"} {
		if !bytes.Contains(svg, []byte(want)) {
			t.Errorf("there is no %q", want)
		}
	}
	chart.Format, chart.ByTime, chart.Runs = "png", true, chart.Runs[2:]
	picture, err := chart.Render()
	if _, decodeErr := png.Decode(bytes.NewReader(picture)); err != nil || decodeErr != nil {
		t.Error(err, decodeErr)
	}
	chart.Metric = "scor"
	if _, err := chart.Render(); err == nil || !strings.Contains(err.Error(), `nearest is "score"`) {
		t.Errorf("got %v", err)
	}
}

func TestMeanBandAndSmoothing(t *testing.T) {
	mean, band := combine([]plotter.XYs{{{X: 0, Y: 0}, {X: 4, Y: 8}}, {{X: 0, Y: 2}, {X: 2, Y: 2}}})
	if got := fmt.Sprint(mean, band); got != "[{0 1} {2 3}] [{0 0} {2 2} {2 4} {0 2}]" {
		t.Errorf("got %s", got)
	}
	if got := smooth(plotter.XYs{{Y: 0}, {Y: 3}, {Y: 0}, {Y: 3}}, 0.5); !slices.Equal(got, plotter.XYs{{Y: 0}, {Y: 1}, {Y: 2}, {Y: 1.5}}) {
		t.Errorf("got %v", got)
	}
}

func FuzzMetrics(f *testing.F) {
	f.Add([]byte(running))
	f.Fuzz(func(t *testing.T, text []byte) {
		var c curve
		if c.parse(text, "score", "steps") == nil && len(c.points) == 0 {
			t.Error("a curve with no points")
		}
	})
}
