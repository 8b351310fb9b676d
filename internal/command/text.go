package command

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Commas writes a number whole, with its thousands marked.
func Commas(n float64) string { return message.NewPrinter(language.English).Sprintf("%.0f", n) }

// Figure writes a score with as many decimals as its size calls for.
func Figure(score float64) string {
	if math.Abs(score) < 10 {
		return fmt.Sprintf("%.3f", score)
	}
	return fmt.Sprintf("%.1f", score)
}

// ShellWord quotes a word, if it needs it, for a command that the user is told to type.
func ShellWord(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+.,:@%="+string(os.PathSeparator)+"/", r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, special):
		return word
	case Harmless(word) == word && !strings.ContainsAny(word, "\n\t"):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	var quoted strings.Builder // in the form that bash, zsh and POSIX 2024 read
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return "$'" + quoted.String() + "'"
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// OneLine keeps someone's text to one line, or one cell of a table.
func OneLine(text string) string { return Harmless(lineBreaks.Replace(strings.TrimSpace(text))) }

// Harmless spells out the control characters with which someone's text could take over a terminal. It uses JSON's
// escapes, so JSON keeps its meaning.
func Harmless(text string) string {
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' && r != '\t' {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// Text returns a writer that passes everything through [Harmless]. Every command's output is one.
func Text(out io.Writer) io.Writer { return &textWriter{out: Raw(out)} }

// Raw undoes [Text], for binary data and for the program's own escapes.
func Raw(out io.Writer) io.Writer {
	if w, ok := out.(*textWriter); ok {
		return w.out
	}
	return out
}

type textWriter struct {
	out     io.Writer
	mutex   sync.Mutex
	pending []byte // the start of a character whose end is yet to be written
}

func (w *textWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	text := append(w.pending, data...)
	end := len(text)
	for i := max(0, end-utf8.UTFMax+1); i < end; i++ {
		if !utf8.FullRune(text[i:]) {
			end = i
		}
	}
	safe := Harmless(string(text[:end]))
	w.pending = append(text[:0], text[end:]...)
	if _, err := io.WriteString(w.out, safe); err != nil {
		return 0, err
	}
	return len(data), nil
}

// IsTerminal reports whether the output, or standard input, is a terminal.
func IsTerminal(out io.Writer) bool {
	file, ok := Raw(out).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
