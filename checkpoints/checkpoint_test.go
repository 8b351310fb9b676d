package checkpoints

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/dashgym/dashgym/env/jsdash"
	"github.com/dashgym/dashgym/internal/toy"
)

func version1(t testing.TB) ([]byte, *Checkpoint) {
	t.Helper()
	data, err := os.ReadFile("testdata/v1.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	c, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return data, c
}

func TestVersion1OpensWholeAndSurvivesSaving(t *testing.T) {
	_, c := version1(t)
	if c.Info.Game != "maze" || c.Info.Steps != 512 || len(c.Optimiser) != 2*len(c.Network.Tensors()) || c.Trainer == nil {
		t.Errorf("got %+v with %d tensors of the optimiser", c.Info, len(c.Optimiser))
	}
	path := t.TempDir() + "/again.safetensors"
	if err := c.Save(path); err != nil {
		t.Fatal(err)
	}
	if again, err := Load(path); err != nil || !reflect.DeepEqual(c, again) {
		t.Errorf("it changed: %v", err)
	}
}

func TestDamageNeverLoadsAsSomethingElse(t *testing.T) {
	data, want := version1(t)
	for i := 0; i < len(data); i += 3 {
		damaged := bytes.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		if got, err := Decode(damaged); err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("a flipped bit in byte %d went unnoticed", i)
		}
		if _, err := Decode(data[:i]); err == nil {
			t.Fatalf("the first %d bytes load", i)
		}
	}
}

func TestMismatchesAreNamed(t *testing.T) {
	_, c := version1(t)
	newer := new(toy.Maze).Spec()
	newer.FeatureVersion++
	c.Info.FormatVersion = shapesVersion + 1
	future, _ := c.Encode()
	_, futureErr := Decode(future)
	_, dirErr := Open(t.TempDir(), "")
	for want, err := range map[string]error{
		`plays "maze", not "jsdash"`: c.Fits(new(jsdash.Game).Spec()),
		"needs version 1":            c.Fits(newer),
		"upgrade":                    futureErr,
		"not a run directory":        dirErr,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	data, want := version1(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := Decode(data); err == nil && !reflect.DeepEqual(got.Network, want.Network) {
			t.Error("other weights passed the checksum")
		}
	})
}
