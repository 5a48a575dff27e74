package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/rig"
)

// samples are in milliseconds, unless a measure says otherwise.
type samples []float64

func (s *samples) add(d time.Duration) { *s = append(*s, milliseconds(d)) }

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func (s samples) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}

func (s samples) median() float64 { return s.quantile(0.5) }

func (s samples) print(what, unit string) {
	report(what, "median %9.3f %s   p99 %9.3f %s   n=%d", s.median(), unit, s.quantile(0.99), unit, len(s))
}

func report(what, format string, args ...any) {
	fmt.Printf("  %-52s %s\n", what, fmt.Sprintf(format, args...))
}

// compare prints each server's samples, and the baseline's median over ours.
func (b *bench) compare(servers []server, all []samples, what, unit string) {
	for i, s := range servers {
		all[i].print(what+", "+s.name, unit)
	}
	if b.Baseline != "" {
		report(what+", baseline / ours", "%.2f", all[1].median()/all[0].median())
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// mebibytes reads VmRSS, the resident memory, or VmHWM, its peak. It is 0 for a process that has ended.
func mebibytes(p *rig.Process, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Cmd.Process.Pid))
	_, rest, found := strings.Cut(string(status), field+":")
	if !found {
		return 0
	}
	return must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) / 1024
}

// cpuTime sums the time that a process's threads have spent on a core.
func cpuTime(pid int) (total time.Duration) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var onCore time.Duration
		stat, _ := os.ReadFile(path) // a thread may just have ended
		_, _ = fmt.Sscan(string(stat), &onCore)
		total += onCore
	}
	return total
}
