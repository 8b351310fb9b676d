package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// commas writes a number whole, with its thousands marked.
func commas(n float64) string { return message.NewPrinter(language.English).Sprintf("%.0f", n) }

// figure writes a score with as many decimals as its size calls for.
func figure(score float64) string {
	if math.Abs(score) < 10 {
		return fmt.Sprintf("%.3f", score)
	}
	return fmt.Sprintf("%.1f", score)
}

// shellWord quotes a path, if it needs it, for a command that the user is told to type.
func shellWord(word string) string {
	if !strings.ContainsAny(word, " \t'\"$&;|<>()*?#`!") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// harmless replaces the control characters with which a bot's text could take over a terminal.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, text)
}
