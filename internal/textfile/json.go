package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
)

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
		key := embeddedStruct.ReplaceAllString(mismatch.Field, "")
		return fmt.Errorf("%q: want %s, found %s", key, describe(mismatch.Type), mismatch.Value)
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: not valid JSON: %w", lineAt(data, int(syntax.Offset)-1), err)
	}
	return err
}

// UnmarshalUpTo is Unmarshal for an object that may have a "version". That is checked first, since a later version's
// other fields may have changed their types.
func UnmarshalUpTo(version int, data []byte, into any) error {
	var header struct {
		Version int `json:"version"`
	}
	if Unmarshal(data, &header) == nil && header.Version > version {
		return fmt.Errorf("it has version %d, but this dashgym reads up to %d: upgrade it", header.Version, version)
	}
	return Unmarshal(data, into)
}

// embeddedStruct matches the Go names that encoding/json puts among the keys of a field's path. Our keys are in lower case.
var embeddedStruct = regexp.MustCompile(`\b[A-Z]\w*\.`)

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
	text = text[:max(0, min(offset, len(text)))]
	return 1 + bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
