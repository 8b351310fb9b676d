package view

import (
	"fmt"
	"image/color"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/dashgym/dashgym/env"
)

// A Key is a printable character in lower case, or one of the constants.
type Key rune

// The keys that are not characters. Esc, Ctrl-C and Q all come as Quit.
const (
	Quit Key = -1 - iota
	Up
	Right
	Down
	Left
	Resized // the window has changed, and should be drawn again
)

// A Terminal is the whole screen and the keyboard, until Close gives them back as they were.
type Terminal struct {
	Keys <-chan Key

	screen tcell.Screen
	plain  bool
	closed chan struct{}
}

// OpenTerminal takes over the user's terminal. With plain it uses no colours.
func OpenTerminal(plain bool) (*Terminal, error) {
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return nil, fmt.Errorf("open the terminal: %w", err)
	}
	return NewTerminal(screen, plain), nil
}

// NewTerminal uses a screen that has been initialised, such as a simulated one.
func NewTerminal(screen tcell.Screen, plain bool) *Terminal {
	keys := make(chan Key, 64)
	t := &Terminal{Keys: keys, screen: screen, plain: plain, closed: make(chan struct{})}
	go func() {
		for event := screen.PollEvent(); event != nil; event = screen.PollEvent() {
			if key, ok := keyOf(event); ok {
				select {
				case keys <- key:
				case <-t.closed:
				}
			}
		}
	}()
	return t
}

var namedKeys = map[tcell.Key]Key{
	tcell.KeyEscape: Quit, tcell.KeyCtrlC: Quit,
	tcell.KeyUp: Up, tcell.KeyRight: Right, tcell.KeyDown: Down, tcell.KeyLeft: Left,
}

func keyOf(event tcell.Event) (Key, bool) {
	switch event := event.(type) {
	case *tcell.EventResize:
		return Resized, true
	case *tcell.EventError: // the terminal has gone
		return Quit, true
	case *tcell.EventKey:
		if event.Key() != tcell.KeyRune {
			key, ok := namedKeys[event.Key()]
			return key, ok
		}
		if key := unicode.ToLower(event.Rune()); key != 'q' {
			return Key(key), true
		}
		return Quit, true
	}
	return 0, false
}

// Show draws the picture, its caption, and a line of help.
func (t *Terminal) Show(p env.Picture, help string) {
	t.screen.Clear()
	columns, rows := t.screen.Size()
	shown := min(p.Height, max(1, rows-2))
	for y := range shown {
		for x, tile := range p.Tiles[y*p.Width:][:min(p.Width, columns)] {
			style := tcell.StyleDefault
			if !t.plain {
				style = style.Foreground(terminalColor(tile.Color)).Background(terminalColor(tile.Background))
			}
			t.screen.SetContent(x, y, tile.Glyph, nil, style)
		}
	}
	t.screen.PutStr(0, shown, p.Caption)
	t.screen.PutStr(0, shown+1, help)
	t.screen.Show()
}

func terminalColor(c color.RGBA) tcell.Color {
	return tcell.NewRGBColor(int32(c.R), int32(c.G), int32(c.B))
}

// Close restores the terminal.
func (t *Terminal) Close() {
	close(t.closed)
	t.screen.Fini()
}
