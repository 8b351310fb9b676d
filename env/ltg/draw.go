package ltg

import (
	"fmt"
	"image/color"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/feature"
)

const (
	pictureWidth = 78
	mapWidth     = 64
	fieldsShown  = 5
	sideHeight   = 2 + Slots/mapWidth + fieldsShown
)

var (
	tileEdges = []int{0, 1, startVitality / 2, 2 * startVitality}
	tiles     = []env.Tile{
		{Glyph: 'Z', Background: color.RGBA{R: 170, G: 40, B: 200}},
		{Glyph: ' ', Background: color.RGBA{R: 45, G: 45, B: 45}},
		{Glyph: '-', Background: color.RGBA{R: 190, G: 120, B: 20}},
		{Glyph: '+', Background: color.RGBA{R: 30, G: 130, B: 60}},
		{Glyph: '#', Background: color.RGBA{R: 40, G: 110, B: 220}},
	}
)

// picture maps each side's vitalities, over the first of its fields that are not I. It calls one player
// "you", unless that is None.
func (s *State) picture(moves []Move, you int) env.Picture {
	lines := make([]string, 2*sideHeight)
	for player := range s.Sides {
		side, mine := &s.Sides[player], lines[player*sideHeight:]
		mine[0] = fmt.Sprintf("Player %d: %d alive", player, side.Alive)
		if player == you {
			mine[0] = fmt.Sprintf("Player %d (you): %d alive", player, side.Alive)
		}
		if last := len(moves) - 1 - (len(moves)+1+player)%2; last >= 0 {
			mine[0] += ", played " + moves[last].String()
		}
		for row := range Slots / mapWidth {
			mine[1+row] = fmt.Sprintf("%3d", row*mapWidth)
		}
		for slot, shown := 0, 0; slot < Slots && shown < fieldsShown; slot++ {
			if side.Field[slot] != (Value{}) {
				mine[1+Slots/mapWidth+shown] = fmt.Sprintf("%3d %5d %s", slot, side.Vitality[slot], side.Field[slot].Text(pictureWidth))
				shown++
			}
		}
	}
	p := env.TextPicture(pictureWidth, len(lines), lines)
	for player := range s.Sides {
		for slot, vitality := range &s.Sides[player].Vitality {
			at := &p.Tiles[(player*sideHeight+1+slot/mapWidth)*pictureWidth+4+slot%mapWidth]
			tile := tiles[feature.Bucket(int(vitality), tileEdges)]
			at.Glyph, at.Background = tile.Glyph, tile.Background
		}
	}
	p.Caption = fmt.Sprintf("turn %d   Z zombie, - weak, + healthy, # strong", s.Turn())
	return p
}
