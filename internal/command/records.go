package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/internal/atomicfile"
	"github.com/dashgym/dashgym/internal/textfile"
	"github.com/dashgym/dashgym/internal/usage"
)

// MaxRecordBytes limits the size of one record.
const MaxRecordBytes = 512 << 20

// EachRecord visits the records of a file, and returns how many there are, which is at least one.
func EachRecord(path string, visit func(number int, record []byte) error) (count int, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	err = textfile.EachJSON(file, MaxRecordBytes, func(record []byte) error {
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

// FindRecord returns one record of a file, having checked that it can be replayed.
func FindRecord(game env.Definition, path string, want int) (found []byte, err error) {
	stop := errors.New("the rest of the file is not needed")
	count, err := EachRecord(path, func(number int, record []byte) error {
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
	return nil, cmp.Or(err, usage.Errorf("%s has no record %d: its last is %d", path, want, count))
}

// WriteRecords calls play with a function that writes a record as one line of the file, so that none has to be kept in
// memory. The function is nil if the path is "". The file is replaced only if play succeeds.
func WriteRecords(path string, play func(write func(record any) error) error) error {
	if path == "" {
		return play(nil)
	}
	var playErr error
	err := atomicfile.Stream(path, func(out io.Writer) error {
		var writeErr error
		playErr = play(func(record any) error {
			writeErr = PrintJSON(out, record)
			return writeErr
		})
		if writeErr != nil {
			playErr = nil // it is this one, which atomicfile words better
		}
		return cmp.Or(writeErr, playErr)
	})
	return cmp.Or(playErr, err)
}
