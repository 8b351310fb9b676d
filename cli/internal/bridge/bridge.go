// Package bridge lets another program step a vector of games. Arrays lie in a file that both map into memory. The other
// program sends a line for each request, and gets a line back when the arrays are ready: an empty one for a step.
// It is private to the Python package, whose version has to match.
package bridge

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"io"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/eval/view"
	"github.com/dashgym/dashgym/internal/hashrand"
)

const protocolVersion = 1

// A greeting is the first line sent.
type greeting struct {
	Protocol       int     `json:"protocol"`
	Path           string  `json:"path"`
	Arrays         []array `json:"arrays"`
	Seats          int     `json:"seats"`
	Actions        int     `json:"actions"`
	Features       int     `json:"features"`
	FeatureVersion int     `json:"feature_version"`
}

// A request is any but a step, which is an empty line.
type request struct {
	Seed   *uint64  `json:"seed"`   // reset, to the training levels that this fixes
	Levels []uint64 `json:"levels"` // but first to these, one for each game
	Render *int     `json:"render"`
}

type bridge struct {
	config env.VectorConfig
	vector *env.Vector
	shared *shared
	reset  request
	moves  []int
}

// Serve answers requests until the input ends.
func Serve(config env.VectorConfig, viewName string, in io.Reader, out io.Writer) (err error) {
	b := &bridge{config: config, reset: request{Seed: new(uint64)}}
	config.Level = b.level
	if viewName == gridView {
		config.Ending = func(game int, ended env.Game) { b.shared.putGrid(b.shared.final, game, ended) }
	}
	if b.vector, err = env.NewVector(config); err != nil {
		return err
	}
	defer b.vector.Close()
	if _, err := b.vector.Reset(); err != nil {
		return err
	}
	if b.shared, err = newShared(b.vector, config.Games, viewName); err != nil {
		return err
	}
	defer b.shared.close()
	spec, answers := b.vector.Spec(), json.NewEncoder(out)
	err = answers.Encode(greeting{protocolVersion, b.shared.path, b.shared.arrays, spec.Seats, spec.Actions, spec.Features, spec.FeatureVersion})
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 1<<24)
	for err == nil && lines.Scan() {
		answer, failure := b.answer(lines.Bytes())
		switch {
		case failure != nil:
			err = answers.Encode(map[string]string{"error": failure.Error()})
		case answer != nil:
			err = answers.Encode(answer)
		default:
			_, err = io.WriteString(out, "\n")
		}
	}
	return err
}

func (b *bridge) level(game int, episode uint64) env.Level {
	if episode == 0 && game < len(b.reset.Levels) {
		return env.Level{Seed: b.reset.Levels[game]}
	}
	return env.Level{Seed: b.config.Game.TrainingSeed(hashrand.Uint64(*b.reset.Seed, uint64(game), episode))}
}

func (b *bridge) answer(line []byte) (any, error) {
	if len(line) == 0 {
		b.moves = b.moves[:0]
		for _, action := range b.shared.actions {
			b.moves = append(b.moves, int(action))
		}
		return nil, b.shared.put(b.vector.Step(b.moves))
	}
	var r request
	switch err := json.Unmarshal(line, &r); {
	case err != nil:
		return nil, err
	case r.Seed != nil:
		b.reset = r
		return nil, b.shared.put(b.vector.Reset())
	case r.Render != nil && *r.Render >= 0 && *r.Render < b.config.Games:
		return render(b.vector.Game(*r.Render))
	}
	return nil, fmt.Errorf("%.60q is no request", line)
}

func render(game env.Game) (any, error) {
	drawer, ok := game.(env.Drawer)
	if !ok {
		return nil, errors.New("this game cannot be drawn")
	}
	picture := view.Image(drawer.Draw())
	pixels := image.NewRGBA(picture.Bounds())
	draw.Draw(pixels, pixels.Rect, picture, image.Point{}, draw.Src)
	return map[string]any{"height": pixels.Rect.Dy(), "rgba": pixels.Pix}, nil
}
