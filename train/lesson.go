package train

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/dashgym/dashgym/agents"
	"github.com/dashgym/dashgym/checkpoints"
)

// A lesson is the file of a run's teacher or demonstrations. It travels in each job, since other machines do not have it.
type lesson struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// packLesson returns nil if the run learns from no file.
func (c *Config) packLesson() (*lesson, error) {
	path := cmp.Or(c.Teacher, c.Demonstrations)
	info, err := os.Stat(path)
	if err != nil || agents.Baselines(c.Game)[c.Teacher] != nil || c.Teacher == checkpoints.PretrainedName {
		return nil, nil //nolint:nilerr // a name that is no file stands for something that every machine has
	}
	if !info.IsDir() {
		data, err := os.ReadFile(path)
		return &lesson{filepath.Base(path), data}, err
	}
	teacher, err := checkpoints.Open(path, c.Game)
	if err != nil {
		return nil, err
	}
	data, err := teacher.Encode()
	return &lesson{checkpoints.BestFile, data}, err
}

// unpackLesson puts a job's lesson, if it has one, in a temporary file, and points the settings to that.
func (c *Config) unpackLesson(job *checkpoints.Checkpoint) (remove func(), err error) {
	var packed struct {
		Lesson *lesson `json:"lesson"`
	}
	if c.Teacher+c.Demonstrations != "" {
		_ = json.Unmarshal(job.Trainer, &packed) // a damaged state is reported when it is restored
	}
	if packed.Lesson == nil {
		return func() {}, nil
	}
	dir, err := os.MkdirTemp("", "dashgym-lesson")
	if err != nil {
		return func() {}, err
	}
	path := filepath.Join(dir, filepath.Base(packed.Lesson.Name))
	if c.Teacher != "" {
		c.Teacher = path
	} else {
		c.Demonstrations = path
	}
	job.Info.Settings, err = json.Marshal(c)
	return func() { _ = os.RemoveAll(dir) }, cmp.Or(err, os.WriteFile(path, packed.Lesson.Data, 0o700)) // it may be a bot
}
