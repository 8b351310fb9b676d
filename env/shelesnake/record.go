package shelesnake

import (
	"bufio"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/textfile"
)

const (
	recordVersion = 1
	maxHeadings   = 100_000_000
)

// A record holds headings and not the network's actions, whose meaning may change with the features.
type record struct {
	Version  int     `json:"version"`
	Seed     uint64  `json:"seed"`
	Players  int     `json:"players"`
	Radius   float64 `json:"radius"`
	Time     int     `json:"time"`
	Headings []byte  `json:"headings"` // deflated varints, one for each robot in each tick
	Scores   []int   `json:"scores"`
}

func (r record) game() (*Game, error) {
	game, err := newGame(env.Settings{
		"players": strconv.Itoa(r.Players), "radius": fmt.Sprint(r.Radius), "time": strconv.Itoa(r.Time),
	})
	if err != nil {
		return nil, err
	}
	return game.(*Game), game.Reset(env.Level{Seed: r.Seed})
}

func (w *World) playerScores() []int {
	scores := make([]int, w.Players())
	for player := range scores {
		scores[player] = w.Score(player)
	}
	return scores
}

// Record implements [env.Recorder].
func (g *Game) Record(actions [][]int) any {
	w := &g.world
	r := record{recordVersion, w.Seed, w.Players(), w.Radius, len(actions), nil, w.playerScores()}
	again, err := r.game()
	if err != nil { // no tick was played
		return r
	}
	var plain []byte
	held, rewards := make([]Heading, len(w.Robots)), make([]float32, len(w.Robots))
	for _, tick := range actions {
		again.Step(tick, rewards)
		for robot, heading := range again.headings {
			if heading == held[robot] {
				heading = Keep
			} else if heading != Keep {
				held[robot] = heading
			}
			plain = binary.AppendUvarint(plain, uint64(heading))
		}
	}
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed) // neither that level nor a buffer can fail
	_, _ = packer.Write(plain)
	_ = packer.Close()
	r.Headings = packed.Bytes()
	return r
}

type playback struct {
	*World
	moves    *bufio.Reader
	headings []Heading
}

func replay(text []byte) (env.Playback, error) {
	var r record
	if err := textfile.UnmarshalUpTo(recordVersion, text, &r); err != nil {
		return nil, err
	}
	if r.Version < 1 {
		return nil, errors.New(`not a Shelesnake record: it has no "version"`)
	}
	game, err := r.game()
	if err != nil {
		return nil, err
	}
	if r.Time*len(game.headings) > maxHeadings {
		return nil, fmt.Errorf("ticks times robots is more than the limit of %d", maxHeadings)
	}
	p := &playback{World: &game.world, headings: game.headings}
	rewind := func() { p.moves = bufio.NewReader(flate.NewReader(bytes.NewReader(r.Headings))) }
	rewind()
	for tick := range r.Time {
		if err := p.read(); err != nil {
			return nil, fmt.Errorf(`"headings", tick %d: %w`, tick+1, err)
		}
	}
	rewind()
	return p, nil
}

func (p *playback) read() error {
	for robot := range p.headings {
		code, err := binary.ReadUvarint(p.moves)
		switch p.headings[robot] = Heading(code); {
		case errors.Is(err, io.EOF):
			return errors.New("they end too soon")
		case err != nil:
			return err
		case Heading(code) > lastDirection:
			return fmt.Errorf("%d is not a heading", code)
		}
	}
	return nil
}

func (p *playback) Next() bool {
	if p.Tick == p.Ticks || p.read() != nil {
		return false
	}
	p.step(p.headings)
	return true
}

func (p *playback) Result() any       { return map[string][]int{"scores": p.playerScores()} }
func (p *playback) Draw() env.Picture { return p.picture(0) }
