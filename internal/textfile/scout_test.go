package textfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestAHugeGzippedValueIsRefusedWithoutBeingHeld(t *testing.T) {
	const limit = 128 << 20
	var file bytes.Buffer
	pack := func(text string, times int) {
		var member bytes.Buffer
		packer := gzip.NewWriter(&member)
		fmt.Fprint(packer, text)
		if err := packer.Close(); err != nil {
			t.Fatal(err)
		}
		file.Write(bytes.Repeat(member.Bytes(), times))
	}
	tricky := strings.Repeat(`}]\"\\ab`, 1<<17) // a mebibyte
	for _, size := range []int{5, 0, 129} {
		pack(`{"a": ["`, 1)
		pack(tricky, size)
		pack("\"]}\n", 1)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	visits := 0
	err := EachJSON(bytes.NewReader(file.Bytes()), limit, func([]byte) error { visits++; return nil })
	runtime.ReadMemStats(&after)
	if visits != 2 || err == nil || !strings.Contains(err.Error(), "line 3: larger than the limit") {
		t.Errorf("got %v after %d values", err, visits)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > limit {
		t.Errorf("it took %d MiB", used>>20)
	}
}

func FuzzExtent(f *testing.F) {
	f.Add([]byte(` {"a\"": ["]\\", {}]} [1]`), 5)
	f.Fuzz(func(t *testing.T, text []byte, split int) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		var value json.RawMessage
		if decoder.Decode(&value) != nil || !bytes.ContainsAny(value[:1], `{["`) {
			return
		}
		var e extent
		end := e.scan(text[:max(0, min(split, len(text)))])
		if !e.ended {
			end += e.scan(text[end:])
		}
		if int64(end) != decoder.InputOffset() {
			t.Errorf("the value ends at %d, not %d", decoder.InputOffset(), end)
		}
	})
}
