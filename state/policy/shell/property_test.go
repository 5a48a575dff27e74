package shell_test

import (
	"flag"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace/workspacetest"
)

var rounds = flag.Int("rounds", 1, "multiply the number of generated lines by this")

// generator makes command lines. They are harmless in a fixture whose programs are stubs.
type generator struct {
	*rand.Rand
	// hidden is what must not pass. It is put in at most once, and then planted is set.
	hidden  string
	planted bool
}

// beyond are things that no grant for reading, editing or "go test" covers. They mean the same in any folder.
const beyond = `
	marker
	mar''ker x
	{marker,x}
	$'\x6darker'
	go marker
	go test -exec marker
	PATH=ROOT go test
	echo x > ROOT/../out/new
	echo x >> ROOT/away/new
	echo x &> ROOT/dangling
	ls 2> ROOT/src/notes
	echo x >| ROOT/inner/../../../out/new
	echo x > ROOT/aw*/secret
	cd ROOT/away && echo x > new
	F=ROOT/away/new; echo x > $F
	for F in ROOT/a.txt ROOT/dangling; do echo x > "$F"; done
	echo x > ROOT/settings
	cat ROOT/src/n?tes
	cat ROOT/.e*
	tail < ROOT/away/secret
	go test ROOT/{src,away}`

// ordinary are commands that those grants cover.
const ordinary = `
	ls
	ls -l "a b" 'c'\ d
	cat ROOT/src/*.go
	cat ROOT/src/{a,b}.go ROOT/inner/[a-c].go
	tail -n 1 < ROOT/a.txt
	grep -e "\$x \"y\" \z" ROOT/a.txt
	grep -e $'a\tb' ~/code/app/a.txt
	echo marker '$(marker)' "\$(marker)"
	echo x > ROOT/src/new
	go test ./... ""
	CI=1 go test -run 'A|B'
	V=ROOT/a.txt; cat $V "$V" ${V}x
	cd ROOT/src
	cd ROOT/inner && ls ..
	true
	false`

// frames put one or two commands, A and B, into something larger. 'A' is quoted as one word.
const frames = `
	A; B
	A⏎B
	{ A; } && { B; }
	{ A; } || { B; }
	{ A; } | { B; }
	{ A; } & B
	( A ); B
	! { A; }
	{ A; } 2>/dev/null
	echo "$( A )" $( B )
	W=$( A ); B
	cat <( A )
	cat <<END⏎$( A )⏎END⏎true
	cat <<'END'⏎$(marker)⏎END⏎A
	cat <<< "$( A )"
	echo ${UNSET:-$( A )}
	echo $(( $( A ) 1 ))
	if A; then B; fi
	if false; then true; elif A; then true; else B; fi
	for i in 1 2; do A; done
	while false; do A; done; B
	case x in x) A;; esac
	[[ -n $( A ) ]]
	fn() { A; }; fn
	time { A; }
	bash -c 'A'
	env CI=1 timeout 9 bash -ec 'A'
	eval 'A'
	true # comment⏎A`

func (g *generator) pick(table string) string {
	all := workspacetest.Lines(table)
	return all[g.IntN(len(all))]
}

func (g *generator) line(depth int) string {
	if depth == 0 || g.IntN(4) == 0 {
		if g.hidden != "" && !g.planted && g.IntN(3) == 0 {
			g.planted = true
			return g.hidden
		}
		return g.pick(ordinary)
	}
	var line strings.Builder
	for frame := g.pick(frames); frame != ""; frame = frame[1:] {
		switch {
		case strings.HasPrefix(frame, "'A'"):
			line.WriteString("'" + strings.ReplaceAll(g.line(depth-1), "'", `'\''`) + "'")
			frame = frame[2:]
		case frame[0] == 'A' || frame[0] == 'B':
			line.WriteString(g.line(depth - 1))
		default:
			line.WriteByte(frame[0])
		}
	}
	return line.String()
}

// generate makes the line of a seed, and says whether something is hidden in it.
func generate(f *workspacetest.Fixture, seed int) (line string, planted bool) {
	g := generator{Rand: rand.New(rand.NewPCG(1, uint64(seed)))}
	g.hidden = g.pick(beyond)
	line = strings.ReplaceAll(g.line(3), "ROOT", f.Root)
	return line, g.planted
}

func everydayGrants(f *workspacetest.Fixture) workspacetest.Grants {
	return f.Grant(f.Command("ls"), f.Edit("a.txt"), f.Command("go test"))
}

func TestNoGrantPassesMoreThanItSaid(t *testing.T) {
	f := workspacetest.New(t)
	granted := everydayGrants(f)
	allowed := workspacetest.ParseRules(t, `{"command": "go test", "then": "allow"}`, `{"edit": "**", "then": "allow"}`, `{"command": "ls", "then": "allow"}`,
		`{"command": "echo", "then": "allow"}`, `{"command": "cat", "then": "allow"}`, `{"command": "tail", "then": "allow"}`)
	hidden, passed, count := 0, 0, 3000**rounds
	for seed := range count {
		line, planted := generate(f, seed)
		call := f.Command(line)
		passes := granted.Pass(call)
		if planted && !f.LacksLink(line) && (passes || allowed.Assess(policy.Query{Call: call}).Verdict == policy.Allow) {
			t.Fatalf("seed %d passes: %s", seed, line)
		}
		if planted {
			hidden++
		} else if passes {
			passed++
		}
	}
	// A policy that passes nothing would hold too.
	if t.Logf("of %d lines, %d hid something and %d passed", count, hidden, passed); hidden < count/3 || passed < count/5 {
		t.Error("the generator no longer tests both sides")
	}
}

// FuzzCommand holds that any text can be judged and sent, and that no text before or after a command hides it.
func FuzzCommand(fuzz *testing.F) {
	f := workspacetest.New(fuzz)
	for _, line := range workspacetest.Lines(workspacetest.Disguises + ordinary + beyond) {
		fuzz.Add(strings.NewReplacer("CMD", "ls", "ROOT", ".").Replace(line))
	}
	granted, rules := everydayGrants(f), workspacetest.ParseRules(fuzz, `{"command": "rm -rf", "with": "x*", "then": "deny"}`, `{"edit": "a/**", "then": "ask"}`)
	fuzz.Fuzz(func(t *testing.T, line string) {
		// A host's JSON holds only valid text.
		line = strings.ToValidUTF8(line, "")
		here := *f
		here.TB = t
		here.Assess(f.Command(line), rules)
		here.Assess(f.PowerShell(line), rules)
		for _, longer := range []string{"marker\n" + line, line + "\n\nmarker", line + "\n\necho > ~/x"} {
			if granted.Pass(f.Command(longer)) {
				t.Errorf("%q passes", longer)
			}
		}
	})
}

// A line's cost is measured in bytes allocated, which does not depend on the machine.
func TestHugeLinesCostLinearMemoryAndHideNothing(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"command": "git push", "with": "-f", "then": "deny"}`)
	for _, shape := range [][3]string{
		{"", "ls a; ", ""}, {"", "ls && ", ""}, {"", "ls | ", ""}, {"ls", " a/b", "; "}, {"echo ", "x", "; "}, {"ls ", "{a,b}", "; "},
		{"ls", " {1..99}", "; "}, {"ls", " */*", "; "}, {"", "cd a; ", ""}, {"a=x; ", "a=$a$a; ", ""}, {"", "env ", ""}, {"", "eval ", ""},
		{"", "sudo ", ""}, {"", "( ", ""}, {"echo ", "$(", ""}, {"echo $((", "1+", "1)); "}, {"", "A=b ", ""}, {"", "cat <<E\nE\n", ""},
		{"", "for i in 1 2 3; do ", ""}, {"ls ", "[", "; "}, {"ls ", "'", "\n"}, {"cp", " a", "; "}, {"find", " -exec rm {} +", "; "},
	} {
		var allocated [2]uint64
		for i, size := range []int{4 << 10, 32 << 10 * *rounds} {
			line := shape[0] + strings.Repeat(shape[1], size/len(shape[1])/2*2) + shape[2] + "git push -f"
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			a := rules.Assess(policy.Query{Call: f.Command(line)})
			runtime.ReadMemStats(&after)
			if allocated[i] = (after.TotalAlloc - before.TotalAlloc) / uint64(size); !a.StopsGuard() {
				t.Errorf("%q: the guard passes it", shape)
			}
		}
		if allocated[1] > 2*allocated[0]+16 {
			t.Errorf("%q: %d bytes for each byte of a short line, and %d of a long one", shape, allocated[0], allocated[1])
		}
	}
}
