package textfile

import (
	"bufio"
	"io"
	"math"
)

// scoutedBytes is the size from which a JSON value is measured before any more of it is held.
const scoutedBytes = 4 << 20

// A scout reads ahead in a file to measure a JSON value without holding it. A small gzipped file could otherwise cost
// gigabytes of memory before it was refused.
type scout struct {
	raw    io.Reader
	text   *bufio.Reader
	offset int64 // in the text
}

// newScout returns nil for an input, such as a pipe, that cannot be read twice.
func newScout(in io.Reader) *scout {
	file, ok := in.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	start, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return &scout{raw: io.NewSectionReader(file, start, math.MaxInt64-start)}
}

// exceeds reports whether the next value from an offset in the text is longer than limit. It leaves any error for the
// main reader to find.
func (s *scout) exceeds(start int64, limit int) bool {
	if s == nil || start < s.offset { // it has been measured
		return false
	}
	if s.text == nil {
		text, err := decode(s.raw)
		if err != nil {
			return false
		}
		s.text = bufio.NewReaderSize(text, 64<<10)
	}
	_, _ = io.CopyN(io.Discard, s.text, start-s.offset)
	var value extent
	for s.offset = start; !value.ended && s.offset-start <= int64(limit); {
		chunk, err := s.text.Peek(s.text.Size())
		n, _ := s.text.Discard(value.scan(chunk))
		if s.offset += int64(n); err != nil {
			break
		}
	}
	return s.offset-start > int64(limit)
}

// An extent finds the end of a JSON object, list or string.
type extent struct {
	depth                    int
	inString, escaped, ended bool
}

// scan returns how much of the chunk belongs to the value.
func (e *extent) scan(chunk []byte) int {
	for i, c := range chunk {
		switch {
		case e.escaped:
			e.escaped = false
		case e.inString && c == '\\':
			e.escaped = true
		case c == '"':
			e.inString = !e.inString
			e.ended = !e.inString && e.depth == 0
		case e.inString:
		case c == '{' || c == '[':
			e.depth++
		case c == '}' || c == ']':
			e.depth--
			e.ended = e.depth <= 0
		}
		if e.ended {
			return i + 1
		}
	}
	return len(chunk)
}
