package lifter

import (
	"fmt"
	"strings"
)

// This file generates mines as people draw them: rooms with narrow doors, mazes, and regular piles. In those one careless
// move can cut off half of the mine, which seldom happens among scattered rocks.

// patterns are repeated to fill a rectangle. Their rows are split by |, from the top.
var patterns = []string{
	`\`, `\`, `\`, `\.|..`, `*`, `*`, ` `, ` `, `#`,
	`*|\`, `*|*|\`, `*|\|\`, `*\`, `*\|\*`, `*|\|#`, `*|.| `, `*|.| | | | `, `#\|#\|#.`, `* |\ |\ `, `*  |#. `,
}

const maxJumps = 9

// A box is a rectangle of cells.
type box struct{ x, y, width, height int }

// A builder draws a mine of rooms on a sketch.
type builder struct {
	*sketch
	roomArea int     // a box that is larger is split
	clutter  float64 // the share of a room that patterns cover

	trampolines, beards, higherRocks bool
}

func (s *sketch) build(r recipe) {
	b := builder{
		sketch: s, roomArea: s.between(12, 40) * s.between(1, 12), clutter: 0.2 + 0.6*s.Float64(),
		trampolines: s.Float64() < r.trampolines, beards: s.Float64() < r.beards, higherRocks: s.Float64() < r.higherRocks,
	}
	s.jumps, s.keepRocks = map[int]int{}, s.IntN(2) == 0
	b.split(box{1, 1, s.width - 2, s.height - 2})
	s.steady()
	if b.beards {
		s.addBeards()
	}
	if s.Float64() < r.flooding {
		s.flood(s.IntN(3), s.between(5, 10+len(s.grid)/20), s.between(3, 12))
	}
}

func (s *sketch) within(area box) int {
	return (area.y+s.IntN(area.height))*s.width + area.x + s.IntN(area.width)
}

// fill repeats a pattern over a box.
func (s *sketch) fill(area box, pattern string) {
	rows := strings.Split(pattern, "|")
	for y := range area.height {
		row := rows[y%len(rows)]
		for x := range area.width {
			s.grid[(area.y+y)*s.width+area.x+x] = row[x%len(row)]
		}
	}
}

// split divides a box by a wall, until the parts are as small as rooms.
func (b *builder) split(area box) {
	if area.width*area.height <= b.roomArea || max(area.width, area.height) < 5 {
		b.furnish(area)
		return
	}
	first, wall, second, across := area, area, area, 1
	if area.height < 5 || area.width >= 5 && b.IntN(area.width+area.height) < area.width {
		first.width = b.between(1, area.width-2)
		wall.x, wall.width = area.x+first.width, 1
		second.x, second.width = wall.x+1, area.width-first.width-1
	} else {
		first.height, across = b.between(1, area.height-2), b.width
		wall.y, wall.height = area.y+first.height, 1
		second.y, second.height = wall.y+1, area.height-first.height-1
	}
	b.fill(wall, "#")
	b.split(first)
	b.split(second)
	if b.trampolines && len(b.jumps)+2 <= maxJumps && b.IntN(3) == 0 {
		b.jump(first, second)
		b.jump(second, first)
		return
	}
	for range max(1, b.IntN(4)) {
		b.door(wall, across)
	}
}

// door opens a wall in a place with no other wall on either side, if it finds one.
func (b *builder) door(wall box, across int) {
	glyphs := `.....   \*`
	if b.beards {
		glyphs += "W"
	}
	for range 10 {
		if at := b.within(wall); b.grid[at-across] != '#' && b.grid[at+across] != '#' {
			b.grid[at] = glyphs[b.IntN(len(glyphs))]
			return
		}
	}
}

func (b *builder) jump(from, to box) {
	trampoline, target, n := b.within(from), b.within(to), byte(len(b.jumps))
	if isPlain(b.grid[trampoline]) && isPlain(b.grid[target]) {
		b.grid[trampoline], b.grid[target], b.jumps[trampoline] = 'A'+n, '1'+n, target
		b.settings = fmt.Appendf(b.settings, "Trampoline %c targets %c\n", 'A'+n, '1'+n)
	}
}

func (b *builder) furnish(room box) {
	cover := int(b.clutter * float64(room.width*room.height))
	switch kind := b.IntN(10); {
	case kind < 2:
		b.fill(room, " ")
	case kind < 4 && min(room.width, room.height) >= 3:
		b.maze(room)
		cover /= 6
	case kind == 4:
		cover /= 4
	}
	for cover > 0 {
		pattern := b.pattern()
		rows := strings.Count(pattern, "|") + 1
		w, h := min(b.between(1, b.between(2, 10)), room.width), min(max(rows, b.between(1, b.between(1, 5))), room.height)
		b.fill(box{room.x + b.IntN(room.width-w+1), room.y + b.IntN(room.height-h+1), w, h}, pattern)
		cover -= w * h
	}
}

// pattern picks one of the patterns, or makes one up.
func (b *builder) pattern() string {
	pattern := patterns[b.IntN(len(patterns))]
	if b.IntN(4) == 0 {
		const glyphs = `...  ***\\\#`
		rows, width := make([]string, b.between(1, 4)), b.between(1, 4)
		for i := range len(rows) * width {
			rows[i/width] += string(glyphs[b.IntN(len(glyphs))])
		}
		pattern = strings.Join(rows, "|")
	}
	if b.higherRocks && b.IntN(3) == 0 {
		pattern = strings.ReplaceAll(pattern, "*", "@")
	}
	return pattern
}

// maze carves passages by a random depth-first walk.
func (b *builder) maze(room box) {
	glyphs := [...]string{`.........\`, `....\\ `, `       \`, `........\\*`}[b.IntN(4)]
	dig := func(x, y int) { b.grid[(room.y+y)*b.width+room.x+x] = glyphs[b.IntN(len(glyphs))] }
	var carve func(x, y int)
	carve = func(x, y int) {
		dig(x, y)
		for _, i := range b.Perm(4) {
			dx, dy := [...]int{-1, 1, 0, 0}[i], [...]int{0, 0, -1, 1}[i]
			toX, toY := x+2*dx, y+2*dy
			if toX >= 0 && toY >= 0 && toX < room.width && toY < room.height && b.grid[(room.y+toY)*b.width+room.x+toX] == '#' {
				dig(x+dx, y+dy)
				carve(toX, toY)
			}
		}
	}
	b.fill(box{room.x, room.y, room.width - 1 + room.width%2, room.height - 1 + room.height%2}, "#")
	carve(0, 0)
}
