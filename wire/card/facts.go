package card

import (
	"math"
	"strconv"
	"strings"

	"proceed-mcp/state/policy"
)

// factSign starts each fact. It is escaped in a caller's text, so that only we can write one.
const factSign = '▸'

// likeFactSign are escaped where they start a line, since a glance would take them for it.
const likeFactSign = "‣▹►▻▶▷⏵⯈➤🞂"

// The widths of the texts that a fact quotes.
const (
	nameWidth = 32
	pathWidth = 64
	textWidth = 80
)

// FactLines words what a call would do, one fact a line. kept says that a snapshot is kept.
func FactLines(facts policy.Facts, kept bool) []string {
	var w writer
	w.facts(facts, kept, "")
	var lines []string
	for line := range strings.Lines(string(w.text)) {
		lines = append(lines, strings.TrimSpace(strings.TrimPrefix(line, string(factSign))))
	}
	return lines
}

// facts writes our own words plainly, and what they quote as a caller's text. A name that the action has is left out.
func (w *writer) facts(f policy.Facts, kept bool, action string) {
	begin := func(words string) { w.plain(string(factSign) + " " + words) }
	if f.ScriptRuns != "" {
		begin("")
		switch place := Line(f.Script, pathWidth); {
		case place == "":
			w.plain("its code")
		case f.ScriptLine > 0:
			w.code(place + ":" + strconv.Itoa(f.ScriptLine))
		default:
			w.code(place)
		}
		w.plain(" runs ")
		w.code(Line(f.ScriptRuns, 2*textWidth))
		w.plain("\n")
	}
	if f.Commits <= 0 && f.PushedTo != "" {
		begin("the remote branch is ")
		w.code(Line(f.PushedTo, pathWidth))
		w.plain("\n")
	}
	if f.Commits > 0 {
		begin("drops ")
		w.commits(f)
		if f.PushedTo != "" {
			w.plain(" from ")
			w.code(Line(f.PushedTo, pathWidth))
		}
		if kept && f.Files == 0 {
			w.plain("; a snapshot is kept")
		}
		w.plain("\n")
	}
	if words := lossWords(f, kept); words != "" {
		begin(words)
		w.code(Line(f.NoSnapshot, textWidth))
		if !namesFile(action, f.Example) {
			w.plain(" (unsaved: ")
			w.code(Line(f.Example, pathWidth))
			if f.Unsaved > 1 {
				w.plain(", " + ellipsis)
			}
			w.plain(")")
		}
		w.plain("\n")
	}
	if f.ProtectedFiles > 0 && (f.ChangedFiles > 1 || !namesFile(action, f.Protected)) {
		begin("changes " + Count(f.ChangedFiles, "file") + ", " + strconv.Itoa(f.ProtectedFiles) + " protected: ")
		w.code(Line(f.Protected, pathWidth))
		if f.ProtectedFiles > 1 {
			w.plain(", " + ellipsis)
		}
		w.plain("\n")
	}
}

// namesFile goes by the last part of a path, since the action may spell its folder in another way, such as ~.
func namesFile(action, path string) bool {
	return strings.Contains(action, Line(lastElement(path), math.MaxInt))
}

// commits writes, for example: 1 commit by Maria: "Fix rounding".
func (w *writer) commits(f policy.Facts) {
	if f.MoreCommits {
		w.plain("at least ")
	}
	w.plain(Count(f.Commits, "commit"))
	if f.Author != "" {
		w.plain(" by ")
		w.code(Line(f.Author, nameWidth))
	}
	if f.OtherAuthors > 0 {
		w.plain(" and " + Count(f.OtherAuthors, "other"))
	}
	if f.Subject != "" {
		w.plain(`: "`)
		w.code(Line(f.Subject, textWidth))
		w.plain(`"`)
	}
	if f.Subject != "" && f.Commits > 1 {
		w.plain(", " + ellipsis)
	}
}

// lossWords ends in a colon if the reason why no snapshot is kept follows.
func lossWords(f policy.Facts, kept bool) string {
	verb := "deletes or overwrites"
	switch f.Loss {
	case policy.Deletes, policy.Overwrites:
		verb = string(f.Loss)
	case policy.Discards:
		verb = "discards changes to"
	}
	var parts []string
	switch files := Count(f.Files, "file"); {
	case f.Files <= 0:
	case f.UnknownTargets:
		parts = append(parts, verb+" files that are not known yet; the project has "+Count(f.Unsaved, "unsaved file"))
	case f.Unsaved > 0:
		parts = append(parts, verb+" "+files+", "+strconv.Itoa(f.Unsaved)+" unsaved")
	case f.Loss == policy.Deletes:
		parts = append(parts, verb+" "+files+" that git can bring back")
	}
	switch {
	case f.NoSnapshot != "":
		parts = append(parts, "no snapshot is kept: ")
	case kept && f.Files > 0 && f.Unsaved > 0:
		parts = append(parts, "a snapshot is kept")
	case f.Unsaved > 0:
		parts = append(parts, "no snapshot is kept")
	}
	return strings.Join(parts, "; ")
}
