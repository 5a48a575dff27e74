package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// large times the hooks and undo in a large project.
func (b *bench) large() {
	r := b.paired()
	dir := filepath.Join(r.Home, "project")
	globbed, searched := b.count(5000), b.count(50_000)
	for n := range globbed {
		writeFile(filepath.Join(dir, "flat", fmt.Sprint(n, ".txt")), "text\n")
	}
	b.fillRepository(r, dir, searched-globbed)
	command := func(line string) map[string]string { return map[string]string{"command": line} }
	search := hookEvent(dir, "Bash", command("grep -rn word ."))
	tapAtOnce(r, "Allow")
	b.run(r, search, allowed, "hook", "claude")
	r.Fake.OnCard(nil) // From here on only the grant can answer.

	var glob, granted, list, restore samples
	undo := func(args ...string) {
		cmd := r.Command(append([]string{"undo"}, args...)...)
		cmd.Dir = dir
		if result := must(r.Run(b.ctx, cmd)); result.Code != 0 {
			panic(result.String())
		}
	}
	for round := range b.count(30) {
		wall, _ := b.runHook(r, namedEvent("PreToolUse", dir, "Bash", command("wc -l flat/*.txt")))
		glob.add(wall)
		granted.add(b.run(r, search, allowed, hookLine(r)...))

		for n := range 100 {
			writeFile(filepath.Join(dir, "notes", fmt.Sprint(n, ".md")), fmt.Sprintln(round, n))
		}
		b.runHook(r, namedEvent("PreToolUse", dir, "Bash", command("rm -rf notes")))
		check(os.RemoveAll(filepath.Join(dir, "notes")))
		list.add(timed(func() { undo() }))
		restore.add(timed(func() { undo("last") }))
		must(os.Stat(filepath.Join(dir, "notes", "99.md")))
	}
	glob.print(fmt.Sprintf("guard on a glob of %d files", globbed), "ms")
	granted.print(fmt.Sprintf("granted search in %d files", searched), "ms")
	list.print("undo, listing", "ms")
	restore.print("undo last, 100 files", "ms")
}
