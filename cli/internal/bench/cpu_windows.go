package bench

import "syscall"

// cpuSeconds returns the processor time that all of the program's threads have used.
func cpuSeconds() float64 {
	var created, exited, kernel, user syscall.Filetime
	process, _ := syscall.GetCurrentProcess() // neither call fails for the process itself
	_ = syscall.GetProcessTimes(process, &created, &exited, &kernel, &user)
	seconds := func(t syscall.Filetime) float64 {
		return float64(uint64(t.HighDateTime)<<32|uint64(t.LowDateTime)) / 1e7
	}
	return seconds(kernel) + seconds(user)
}
