//go:build !windows

package bench

import "syscall"

// cpuSeconds returns the processor time that all of the program's threads have used.
func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
