package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

// EachJSON calls visit with every JSON value in text, which may be one value, on any number of lines, or JSON Lines.
// An error, from visit too, is returned with its line number.
func EachJSON(text []byte, visit func(value []byte) error) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		rest := bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n")
		start := len(text) - len(rest)
		var value json.RawMessage
		err := decoder.Decode(&value)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("line %d: the JSON that starts here is cut short", lineAt(text, start))
		case err != nil:
			// The decoder's own offsets skip white space, so find the place again.
			var syntax *json.SyntaxError
			if errors.As(json.Unmarshal(rest, &value), &syntax) {
				start += int(syntax.Offset) - 1
			}
			return fmt.Errorf("line %d: not valid JSON: %w", lineAt(text, start), err)
		}
		if err := visit(value); err != nil {
			return fmt.Errorf("line %d: %w", lineAt(text, start), err)
		}
	}
}

// Unmarshal is json.Unmarshal with errors in the words of the file instead of Go's types.
// It also takes whole numbers that are written with a point or an exponent.
func Unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	var mismatch *json.UnmarshalTypeError
	var syntax *json.SyntaxError
	if errors.As(err, &mismatch) && strings.HasPrefix(mismatch.Value, "number ") {
		err = json.Unmarshal(literal.ReplaceAllFunc(data, plainIfWhole), into)
	}
	switch {
	case errors.As(err, &mismatch) && mismatch.Field == "":
		return fmt.Errorf("want %s, found %s", describe(mismatch.Type), mismatch.Value)
	case errors.As(err, &mismatch):
		return fmt.Errorf("%q: want %s, found %s", mismatch.Field, describe(mismatch.Type), mismatch.Value)
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(data, int(syntax.Offset)-1), err)
	}
	return err
}

// literal matches a number of valid JSON, or a string, so that digits inside one are passed over.
var literal = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?[0-9][-+.0-9eE]*`)

// plainIfWhole rewrites 5e6 and 7.0 in the only form in which encoding/json takes a whole number.
func plainIfWhole(text []byte) []byte {
	number, err := strconv.ParseFloat(string(text), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
		return text
	}
	return strconv.AppendInt(nil, int64(number), 10)
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Slice:
		return "a list"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Float32, reflect.Float64:
		return "a number"
	case reflect.Uint64:
		return "a whole number that is not negative"
	default:
		return "a whole number"
	}
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}
