package textfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func read(t *testing.T, content string, limit int) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	text, err := Read(path, limit)
	return string(text), err
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{"a\nb", "\ufeffa\r\nb", "a\rb", "\xff\xfea\x00\r\x00\n\x00b\x00", zipped("\ufeffa\r\nb")} {
		if got, err := read(t, content, 100); got != "a\nb" || err != nil {
			t.Errorf("%q reads as %q (%v)", content, got, err)
		}
	}
}

func TestTheLimitHoldsAfterUnpacking(t *testing.T) {
	if _, err := read(t, zipped(strings.Repeat("x", 2<<20)), 1<<20); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestJSONErrorsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"{}\n\n{\n\"a\":\n x}": "line 5: not valid JSON",
		"{}\n{\"a\":\n":        "line 2: the JSON that starts here is cut short",
		"{}\n{}\n\n7\n":        "line 4: a number",
		"\ufeff{\r\n}\r\n\r7":  "line 4: a number",
	} {
		err := EachJSON(iotest.OneByteReader(strings.NewReader(text)), 1<<20, func(value []byte) error {
			if value[0] == '7' {
				return errors.New("a number")
			}
			return nil
		})
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func TestTheLimitOnAStreamIsForEachValue(t *testing.T) {
	value := func(size int) string { return `"` + strings.Repeat("x", size) + "\"\n" }
	visited := 0
	err := EachJSON(strings.NewReader(strings.Repeat(value(900_000), 3)+value(3<<20)), 1<<20, func([]byte) error {
		visited++
		return nil
	})
	if visited != 3 || err == nil || err.Error() != "line 4: larger than the limit of 1 MiB" {
		t.Errorf("visited %d values, and got %v", visited, err)
	}
}

func TestAWrongTypeIsNamedByItsKeyInTheFile(t *testing.T) {
	type Totals struct {
		Score int `json:"score"`
	}
	var got struct{ Totals }
	if err := Unmarshal([]byte(`{"score": "high"}`), &got); err == nil || err.Error() != `"score": want a whole number, found string` {
		t.Errorf("got %v", err)
	}
}

func TestWholeNumbersInAnyForm(t *testing.T) {
	var got struct {
		Steps int
		Name  string
	}
	if err := Unmarshal([]byte(`{"name": "\" 1.0", "steps": 5e6}`), &got); err != nil || got.Steps != 5000000 || got.Name != `" 1.0` {
		t.Errorf("got %+v (%v)", got, err)
	}
	if err := Unmarshal([]byte(`{"steps": 1.5}`), &got); err == nil || !strings.Contains(err.Error(), "want a whole number") {
		t.Errorf("got %v", err)
	}
}

func FuzzEachJSON(f *testing.F) {
	f.Add([]byte("{\"a\": [1]}\n2 x"))
	f.Fuzz(func(t *testing.T, text []byte) {
		_ = EachJSON(bytes.NewReader(text), 1<<20, func(value []byte) error {
			if !json.Valid(value) {
				t.Errorf("visited %q", value)
			}
			return nil
		})
	})
}
