// Package leduc registers Leduc poker, with the way in which a person is shown it.
package leduc

import (
	"slices"
	"strings"

	"github.com/dashgym/dashgym/contest"
	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/classic"
)

func init() { contest.Extend(contest.Contest{Game: classic.Leduc(), Show: show}) }

// show gives the seat's own picture as text.
func show(game env.Game, seat int) string {
	picture := game.(interface{ DrawFor(seat int) env.Picture }).DrawFor(seat)
	var text strings.Builder
	for row := range slices.Chunk(picture.Tiles, picture.Width) {
		line := make([]rune, len(row))
		for i, tile := range row {
			line[i] = tile.Glyph
		}
		text.WriteString(strings.TrimRight(string(line), " ") + "\n")
	}
	return strings.TrimSpace(text.String())
}
