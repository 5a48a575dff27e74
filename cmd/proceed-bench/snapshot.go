package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"proceed-mcp/cmd/internal/rig"
)

// snapshot times the guard as a whole process, when it keeps a small folder. Beside it runs what some agents do
// instead: git's add -A and write-tree into a private store.
func (b *bench) snapshot() {
	r := b.paired()
	for _, files := range []int{500, b.count(20_000)} {
		dir := filepath.Join(r.Home, fmt.Sprint("project-", files))
		b.fillRepository(r, dir, files)
		private := "--git-dir=" + dir + ".git"
		b.git(r, dir, "init", "--quiet", "--bare", dir+".git")
		var guard, guardCPU, prompt, firstChange, byGit, gitCPU samples
		// The first round fills the private store, and is not counted.
		for round := range 1 + b.count(40) {
			if round == 1 {
				guard, guardCPU, prompt, firstChange, byGit, gitCPU = nil, nil, nil, nil, nil, nil
			}
			// New content each time, or there would be nothing to copy.
			for n := range 10 {
				writeFile(
					filepath.Join(dir, "notes", fmt.Sprint(n, ".md")),
					strings.Repeat(fmt.Sprintln(files, round, n), 200),
				)
			}
			wall, usage := b.runHook(
				r,
				namedEvent("PreToolUse", dir, "Bash", map[string]string{"command": "rm -rf notes"}),
			)
			guard.add(wall)
			guardCPU.add(cpuOf(usage))

			var cpu time.Duration
			byGit.add(timed(func() {
				cpu = b.git(r, dir, private, "--work-tree=.", "add", "-A") + b.git(r, dir, private, "write-tree")
			}))
			gitCPU.add(cpu)

			wall, _ = b.runHook(r, sessionEvent(dir, "UserPromptSubmit", dir, "", nil))
			prompt.add(wall)
			wall, _ = b.runHook(
				r,
				sessionEvent(dir, "PreToolUse", dir, "Bash", map[string]string{"command": "go test ./..."}),
			)
			firstChange.add(wall)
		}
		listed := r.Command("undo", "--json")
		listed.Dir = dir
		if got := strings.Count(must(r.Run(b.ctx, listed)).Stdout, `"act":"rm -rf notes"`); got != 1+len(guard) {
			panic(fmt.Sprintf("the guard took %d snapshots", got))
		}
		in := fmt.Sprintf(", %d files", files)
		guard.print("guard with a snapshot of 10 files"+in, "ms")
		byGit.print("git add -A and write-tree"+in, "ms")
		report("  git over the guard; in CPU time", "%.1f; %.1f (%.1f ms)", byGit.median()/guard.median(),
			gitCPU.median()/guardCPU.median(), guardCPU.median())
		prompt.print("a turn's prompt"+in, "ms")
		firstChange.print("a turn's first change"+in, "ms")
	}
	dir := project(r)
	for _, mib := range []int{10, 200} {
		writeFile(filepath.Join(dir, "data"), fmt.Sprint(mib))
		check(os.Truncate(filepath.Join(dir, "data"), int64(mib)<<20))
		cmd := guardCommand(r, namedEvent("PreToolUse", dir, "Bash", map[string]string{"command": "rm data"}))
		start, peak := time.Now(), 0.0
		process := must(r.Launch(cmd))
		for now := mebibytes(process, "VmHWM"); now > 0; now = mebibytes(process, "VmHWM") {
			peak = now
			time.Sleep(time.Millisecond)
		}
		wantSilence(must(process.Wait(b.ctx)))
		report(
			fmt.Sprintf("guard with a snapshot of %d MiB", mib),
			"%.0f ms, peak %.1f MiB",
			milliseconds(time.Since(start)),
			peak,
		)
	}
}

func writeFile(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

func (b *bench) fillRepository(r *rig.Rig, dir string, files int) {
	for n := range files {
		path := filepath.Join(dir, "src", fmt.Sprint(n/25), fmt.Sprint(n, ".go"))
		writeFile(path, strings.Repeat(fmt.Sprintln("// line of", n), 100))
		// Git reads a file again while it is as new as the index.
		check(os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	b.git(r, dir, "init", "--quiet")
	b.git(r, dir, "add", "-A")
	b.git(
		r,
		dir,
		"-c",
		"user.name=bench",
		"-c",
		"user.email=bench@example.com",
		"-c",
		"gc.auto=0",
		"commit",
		"--quiet",
		"-m",
		"Start",
	)
}

// git returns its CPU time.
func (b *bench) git(r *rig.Rig, dir string, args ...string) time.Duration {
	cmd := r.Program("git", args...)
	cmd.Dir = dir
	check(cmd.Run())
	return cpuOf(cmd.ProcessState)
}

func guardCommand(r *rig.Rig, event string) *exec.Cmd {
	cmd := r.Command(append(hookLine(r), "--guard", "--expires", "5s")...)
	cmd.Stdin = strings.NewReader(event)
	return cmd
}

func (b *bench) runHook(r *rig.Rig, event string) (time.Duration, *os.ProcessState) {
	cmd := guardCommand(r, event)
	wall := timed(func() { wantSilence(must(r.Run(b.ctx, cmd))) })
	return wall, cmd.ProcessState
}

func wantSilence(result rig.Result) {
	if result.Code != 0 || result.Stdout+result.Stderr != "" {
		panic(fmt.Sprintf("%.500s", result))
	}
}

// cpuOf includes the process's children.
func cpuOf(ended *os.ProcessState) time.Duration { return ended.UserTime() + ended.SystemTime() }
