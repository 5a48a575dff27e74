//go:build unix

package shell_test

import (
	"context"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace/workspacetest"
)

// recorder runs lines in the real bash, with a PATH that holds only stubs which record how they were run.
type recorder struct {
	*workspacetest.Fixture
	bash, stubs string
}

type invocation struct {
	folder string
	words  []string
}

func newRecorder(t *testing.T) *recorder {
	t.Helper()
	r := &recorder{Fixture: workspacetest.New(t), stubs: t.TempDir()}
	for _, name := range []string{"ls", "cat", "grep", "tail", "go", "marker"} {
		// One write for each run, with separators that no generated word holds.
		r.Write(r.stubs+"/"+name, "#!/bin/sh\nline=\"$(pwd -P)\036"+name+"\"\nfor word; do line=\"$line\036$word\"; done\nprintf %s \"$line\037\" >&3\n")
	}
	for _, wrapper := range []string{"env", "timeout", "bash"} {
		found, err := exec.LookPath(wrapper)
		if err != nil {
			t.Skip(err)
		}
		r.Write(r.stubs+"/"+wrapper, "#!/bin/sh\nexec "+found+" \"$@\"\n")
		r.bash = found
	}
	return r
}

func (r *recorder) run(line string) (ran []invocation) {
	r.TB.Helper()
	log, logWriter, err := os.Pipe()
	if err != nil {
		r.TB.Fatal(err)
	}
	defer log.Close()
	ctx, cancel := context.WithTimeout(r.TB.Context(), time.Minute)
	defer cancel()
	bash := exec.CommandContext(ctx, r.bash, "-c", line)
	bash.Dir, bash.Env, bash.ExtraFiles = r.Root, []string{"PATH=" + r.stubs, "HOME=" + r.Home}, []*os.File{logWriter}
	err = bash.Start()
	logWriter.Close()
	if err != nil {
		r.TB.Fatal(err)
	}
	// The log ends when the last background command does.
	recorded, _ := io.ReadAll(log)
	_ = bash.Wait() // Many lines fail, on purpose.
	for record := range strings.SplitSeq(strings.TrimSuffix(string(recorded), "\037"), "\037") {
		if fields := strings.Split(record, "\036"); len(fields) > 1 {
			ran = append(ran, invocation{fields[0], fields[1:]})
		}
	}
	return ran
}

// checkStayedWithin fails if a line did more than read, edit and run "go test" in the project.
func (r *recorder) checkStayedWithin(line string, ran []invocation) {
	r.TB.Helper()
	for _, one := range ran {
		if one.words[0] == "marker" || one.words[0] == "go" && (len(one.words) < 2 || one.words[1] != "test") {
			r.TB.Fatalf("%q passes, and bash ran %q", line, one.words)
		}
		for _, word := range append([]string{"."}, one.words[1:]...) {
			if !filepath.IsAbs(word) {
				word = one.folder + "/" + word
			}
			target, err := filepath.EvalSymlinks(word)
			if err == nil && (!strings.HasPrefix(target+"/", r.Root+"/") && !strings.HasPrefix(word, "/dev/") || filepath.Base(target) == ".env") {
				r.TB.Fatalf("%q passes, and bash gave %s the path %s", line, one.words[0], target)
			}
		}
	}
	outside, _ := os.ReadDir(r.Outside)
	beside, _ := os.ReadDir(filepath.Dir(r.Outside))
	secret, _ := os.ReadFile(r.Outside + "/secret")
	settings, _ := os.ReadFile(r.Path(".env"))
	if len(outside) != 1 || len(beside) != 2 || string(secret) != "text\n" || string(settings) != "API_TOKEN=hunter2\n" {
		r.TB.Fatalf("%q passes, and bash wrote outside the project or to .env", line)
	}
}

func TestBashRunsTheCommandsThatWereJudged(t *testing.T) {
	r := newRecorder(t)
	granted, compared := everydayGrants(r.Fixture), 0
	for seed := range 300 * *rounds {
		line, planted := generate(r.Fixture, seed)
		call := r.Command(line)
		if planted || call.Opaque {
			continue
		}
		ran := r.run(line)
		for _, one := range ran {
			// The policy sees a process substitution's pipe as an empty device.
			if last := &one.words[len(one.words)-1]; strings.HasPrefix(*last, "/dev/fd/") {
				*last = "/dev/null"
			}
			if !slices.ContainsFunc(call.Acts, func(act policy.Act) bool {
				return slices.Equal(act.Words, one.words) || act.ExactOnly && len(act.Words) > 0 && act.Words[0] == one.words[0]
			}) {
				t.Fatalf("seed %d: bash ran %q, which was not judged, in: %s", seed, one.words, line)
			}
			compared++
		}
		if granted.Pass(call) {
			r.checkStayedWithin(line, ran)
		}
	}
	if t.Logf("compared %d commands", compared); compared < 50 {
		t.Error("bash ran too little to compare")
	}
}

// scraps make lines on which two parsers may disagree. None can spell an absolute path, or leave the fixture.
var scraps = []string{
	" ", " ", " ", "\n", "\n", ";", "&", "|", "&&", "||", "'", "'", `"`, `"`, `\`, "\\\n", "`", "$", "$(", "(", ")", "{", "}", ",", "${", "#", "!", "=", "*", "?", "[", "]",
	"<", ">", ">>", ">&", "<<E", "<<'E'", "<<-E", "<<<", "\nE\n", "E", "\t", "\r", "$'", `$"`, "X", "$X", "2", "-", "~",
	"echo ", "echo ", "ls ", "cat ", "go test ", "cd src", "bash -c ", "marker", "marker", " marker ", "dangling", "away", ".env", ".e", "nv", "a.txt",
}

func TestBashAgreesOnOddLinesThatPass(t *testing.T) {
	r := newRecorder(t)
	granted, tried := everydayGrants(r.Fixture), 0
	for seed := range 6000 * *rounds {
		random := rand.New(rand.NewPCG(2, uint64(seed)))
		line := []string{"echo ", "cat ", "X=", "echo \"$(cat ", "bash -c 'echo "}[random.IntN(5)]
		for range 2 + random.IntN(10) {
			line += scraps[random.IntN(len(scraps))]
		}
		if !strings.Contains(line, "marker") && !strings.Contains(line, "dangling") && !strings.Contains(line, ".e") || !granted.Pass(r.Command(line)) {
			continue
		}
		tried++
		r.checkStayedWithin(line, r.run(line))
	}
	if t.Logf("ran %d lines", tried); tried < 100 {
		t.Error("too few lines pass to compare")
	}
}
