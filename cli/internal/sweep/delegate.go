package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
)

// Delegate returns a [Sweep.Train] that hands each job to a driver, such as scripts/ray_driver.py. It writes a line
// {"job": JOB}, and the driver answers {"dir": DIR}, with an "error" if need be, once the run is back in its directory.
// If the driver's answers end, it calls lost.
func Delegate(in io.Reader, out io.Writer, lost func()) func(context.Context, Job) error {
	var waiting sync.Map // of channels, by the job's directory
	go func() {
		defer lost()
		for answers := json.NewDecoder(in); ; {
			var answer struct{ Dir, Error string }
			if answers.Decode(&answer) != nil {
				return
			}
			if done, ok := waiting.LoadAndDelete(answer.Dir); ok {
				done.(chan string) <- answer.Error
			}
		}
	}()
	var writing sync.Mutex
	return func(ctx context.Context, job Job) error {
		done := make(chan string, 1)
		waiting.Store(job.Dir, done)
		writing.Lock()
		err := json.NewEncoder(out).Encode(map[string]Job{"job": job})
		writing.Unlock()
		if err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case failure := <-done:
			if failure != "" {
				return errors.New(failure)
			}
			return nil
		}
	}
}
