package cli

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/textfile"
)

const maxRecordsBytes = 512 << 20

// eachRecord visits the records of a file, and returns how many there are, which is at least one.
func eachRecord(path string, visit func(number int, record []byte) error) (count int, err error) {
	text, err := textfile.Read(path, maxRecordsBytes)
	if err != nil {
		return 0, err
	}
	err = textfile.EachJSON(text, func(record []byte) error {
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
	count, err := eachRecord(path, func(number int, record []byte) (err error) {
		if number == want {
			found = record
			_, err = game.Replay(record)
		}
		return err
	})
	if err == nil && found == nil {
		err = usagef("%s has no record %d: its last is %d", path, want, count)
	}
	return found, err
}

// writeRecords writes one record a line, unless the path is "".
func writeRecords(path string, records []any) error {
	if path == "" {
		return nil
	}
	var lines bytes.Buffer
	for _, record := range records {
		if err := printJSON(&lines, record); err != nil {
			return err
		}
	}
	return atomicfile.Write(path, lines.Bytes())
}
