package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/textfile"
)

const maxRecordBytes = 512 << 20

// eachRecord visits the records of a file, and returns how many there are, which is at least one.
func eachRecord(path string, visit func(number int, record []byte) error) (count int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	err = textfile.EachJSON(file, maxRecordBytes, func(record []byte) error {
		count++
		return visit(count, record)
	})
	if err == nil && count == 0 {
		err = errors.New("there is no record in it")
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return count, nil
}

// findRecord returns one record of a file, having checked that it can be replayed.
func findRecord(game env.Definition, path string, want int) (found []byte, err error) {
	stop := errors.New("the rest of the file is not needed")
	count, err := eachRecord(path, func(number int, record []byte) error {
		if number < want {
			return nil
		}
		found = record
		_, err := game.Replay(record)
		return cmp.Or(err, stop)
	})
	if errors.Is(err, stop) {
		return found, nil
	}
	return nil, cmp.Or(err, usagef("%s has no record %d: its last is %d", path, want, count))
}

// writeRecords writes one record a line, unless the path is "".
func writeRecords(path string, records []any) error {
	if path == "" {
		return nil
	}
	return atomicfile.Stream(path, func(out io.Writer) error {
		for _, record := range records {
			if err := printJSON(out, record); err != nil {
				return err
			}
		}
		return nil
	})
}
