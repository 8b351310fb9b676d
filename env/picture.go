package env

import "image/color"

// A Drawer is a game or a playback that can be shown, both in a terminal and as an image.
type Drawer interface {
	Draw() Picture
}

// A Picture is a grid of tiles over a line of text.
type Picture struct {
	Width, Height int
	Tiles         []Tile // row by row from the top
	Caption       string
}

// A Tile is one cell of a picture. A terminal shows its glyph and an image shows its shape.
type Tile struct {
	Glyph      rune
	Shape      Shape
	Color      color.RGBA
	Background color.RGBA
}

// Shape is what stands for a tile in an image.
type Shape uint8

// The shapes that a tile can have.
const (
	Blank Shape = iota
	Block
	Bricks
	Speckles
	Disc
	Rhombus
	Wings
	Figure
)
