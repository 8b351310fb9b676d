package bridge

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

const maxSharedBytes = 2<<30 - 1

// An array is where one lies in the file, with its type as NumPy names it.
type array struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Shape  []int  `json:"shape"`
}

// shared is the mapped file.
type shared struct {
	path   string
	memory mmap.MMap
	arrays []array
	size   int
}

func byteSize(kind string, shape []int) int {
	size := int(kind[1] - '0')
	for _, length := range shape {
		size *= length
	}
	return size
}

func cast[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(*new(T))))
}

// place makes room for an array, and returns it if the file is open.
func place[T any](s *shared, name, kind string, shape ...int) []T {
	const line = 64
	offset, size := s.size, byteSize(kind, shape)
	s.arrays, s.size = append(s.arrays, array{name, kind, offset, shape}), offset+(size+line-1)/line*line
	if s.memory == nil {
		return nil
	}
	return cast[T](s.memory[offset:][:size])
}

func (s *shared) open() error {
	if s.size > maxSharedBytes {
		return fmt.Errorf("the limit is %d", maxSharedBytes>>20)
	}
	var err error
	for _, dir := range []string{"/dev/shm", ""} { // the first has no disk behind it, but may be small or absent
		if err = s.openIn(dir); err == nil {
			break
		}
	}
	return err
}

func (s *shared) openIn(dir string) error {
	file, err := os.CreateTemp(dir, "dashgym-")
	if err != nil {
		return err
	}
	// Writing it all now turns a lack of room into an error, where a later store would be a crash.
	if _, err = file.Write(make([]byte, s.size)); err == nil {
		s.path = file.Name()
		s.memory, err = mmap.Map(file, mmap.RDWR, 0)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// unlink ignores errors: the other program removes the file as soon as it has mapped it, where it can.
func (s *shared) unlink() { _ = os.Remove(s.path) }

func (s *shared) close() {
	if s.memory != nil {
		_ = s.memory.Unmap()
	}
}
