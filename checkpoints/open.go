package checkpoints

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Where a run directory keeps its checkpoints.
const (
	BestFile   = "best.safetensors"
	LatestFile = "latest.safetensors"
	HistoryDir = "history"
)

// PretrainedName stands for the agent that ships inside the program.
const PretrainedName = "pretrained"

// firstPretrained stands for a game's first shipped agent, whatever has replaced it.
const firstPretrained = PretrainedName + ".v1"

//go:embed pretrained
var pretrained embed.FS

// Pretrained returns the game's shipped agent.
func Pretrained(game string) (*Checkpoint, error) {
	data, err := pretrained.ReadFile("pretrained/" + game + ".safetensors")
	if err != nil {
		return nil, fmt.Errorf("there is no pretrained agent for %s", game)
	}
	return Decode(data)
}

// readFirst reads a game's first shipped agent, which has a file of its own once another has replaced it.
func readFirst(game string) ([]byte, error) {
	if data, err := pretrained.ReadFile("pretrained/" + game + ".v1.safetensors"); err == nil {
		return data, nil
	}
	return pretrained.ReadFile("pretrained/" + game + ".safetensors")
}

// Open returns the checkpoint that a user names: [PretrainedName], a file, or a run directory, which stands for its
// best checkpoint, or for its latest until one has been validated.
func Open(name, game string) (*Checkpoint, error) {
	if name == PretrainedName {
		return Pretrained(game)
	}
	if name == firstPretrained {
		if data, err := readFirst(game); err == nil {
			return Decode(data)
		}
	}
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return Load(name)
	}
	for _, file := range []string{BestFile, LatestFile} {
		if c, err := Load(filepath.Join(name, file)); !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%s is not a run directory: it has no %s or %s", name, BestFile, LatestFile)
}

// History lists the earlier checkpoints that a run has kept, oldest first.
func History(run string) ([]string, error) {
	dir := filepath.Join(run, HistoryDir)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".safetensors" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}
