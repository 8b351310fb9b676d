// Package atomicfile replaces files so that a crash or a full disk leaves the old content or the new, never a mix.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// suffix ends the name of a file that is still being written.
const suffix = ".partial"

// Write replaces the file at path with data, making its folder if need be.
func Write(path string, data []byte) error {
	return Stream(path, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
}

// Stream is Write for content that is too large to hold at once.
func Stream(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			err = pathErr.Err // its path is the temporary name, which means nothing to the user
		}
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace a link or a device such as /dev/stdout.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
		if err != nil {
			return err
		}
		return cmp.Or(fill(file), file.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path + suffix)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}

// Probe returns an error if Write is bound to fail, so that long work can be refused before it starts.
func Probe(path string) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("write %s: it is a directory", path)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = os.WriteFile(path+suffix, nil, 0o644)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return os.Remove(path + suffix)
}
