// Package textfile is the one place where users' files are read. It undoes what editors and shells add (byte-order
// marks, UTF-16, CRLF), unpacks gzip, and enforces size limits.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file as UTF-8 with LF line ends. It refuses more than limit bytes of text.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := ReadFrom(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadFrom is Read for a stream.
func ReadFrom(in io.Reader, limit int) ([]byte, error) {
	text, err := decode(in)
	if err != nil {
		return nil, err
	}
	data, err := readAtMost(text, limit)
	if err != nil {
		return nil, err
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(data, []byte("\r"), []byte("\n")), nil
}

// ReadBinary returns the bytes of a file as they are. It refuses more than limit bytes.
func ReadBinary(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, fmt.Errorf("%s: %w", path, tooLarge(limit))
	}
	data, err := readAtMost(file, limit)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return data, nil
}

// Lines splits text into lines, without a byte-order mark, carriage returns, or blank lines at the end.
func Lines(text string) []string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	lines := strings.Split(text, "\n")
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func decode(raw io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(raw)
	var plain io.Reader = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		var err error
		if plain, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
	return transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), nil
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge(limit)
	}
	return data, err
}

func tooLarge(limit int) error {
	return fmt.Errorf("larger than the limit of %d MiB", limit>>20)
}
