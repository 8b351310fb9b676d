package shelesnake

import (
	"fmt"
	"image/color"

	"github.com/dashgym/dashgym/env"
)

const pictureSide = 110

var (
	ground       = color.RGBA{R: 24, G: 28, B: 44}
	groundTile   = env.Tile{Glyph: ' ', Background: ground}
	fragmentTile = env.Tile{Glyph: '*', Shape: env.Rhombus, Color: color.RGBA{R: 255, G: 214, B: 70}, Background: ground}
	robotTile    = env.Tile{Glyph: 'o', Shape: env.Disc, Color: color.RGBA{R: 90, G: 150, B: 230}, Background: ground}
	markedTile   = env.Tile{Glyph: '@', Shape: env.Block, Color: color.RGBA{R: 255, G: 70, B: 70}, Background: ground}
)

// picture marks out one player's robots.
func (w *World) picture(marked int) env.Picture {
	p := env.Picture{Width: pictureSide, Height: pictureSide, Style: env.Dots, Tiles: make([]env.Tile, pictureSide*pictureSide)}
	for i := range p.Tiles {
		const middle = (pictureSide - 1) / 2.0
		p.Tiles[i].Glyph = ' '
		if (Point{float64(i%pictureSide) - middle, float64(i/pictureSide) - middle}).Length() <= middle+1 {
			p.Tiles[i] = groundTile
		}
	}
	put := func(places []Point, tile env.Tile) {
		line := func(at float64) int { return max(0, min(int((at/w.Radius+1)*pictureSide/2), pictureSide-1)) }
		for _, at := range places {
			p.Tiles[line(-at.Y)*pictureSide+line(at.X)] = tile
		}
	}
	put(w.Fragments[:], fragmentTile)
	put(w.Robots, robotTile)
	put(w.Robots[marked*TeamSize:][:TeamSize], markedTile)
	leader := 0
	for player := range w.Players() {
		if w.Score(player) > w.Score(leader) {
			leader = player
		}
	}
	p.Caption = fmt.Sprintf("tick %d/%d  player %d (red): %d  best: player %d, %d",
		w.Tick, w.Ticks, marked+1, w.Score(marked), leader+1, w.Score(leader))
	return p
}
