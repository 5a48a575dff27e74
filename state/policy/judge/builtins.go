package judge

import (
	"slices"
	"strings"

	"proceed-mcp/state/policy"
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/shell"
)

// builtin judges a command that changes the shell itself. The parser follows cd and assignments.
func (r *programRun) builtin() {
	switch r.base {
	case "cd", "pushd", "popd":
		// Each later command is judged by the folder that it runs in.
		r.idle = true
		if r.depth > 1 && !strings.HasPrefix(r.Text, r.base) {
			// Behind a wrapper the parser does not see it.
			r.GiveUp()
		}
		for _, word := range r.args {
			if !match.IsOption(word.Text) {
				r.checkPath(word)
			}
		}
		r.limitIf(policy.OutsideProject, len(r.args) == 0 && r.base == "cd")
	case "true", "false", ":", "exit", "break", "continue", "wait":
		mayBeOption := func(w shell.Word) bool { return match.IsOption(w.Text) || w.Unknown }
		r.idle = match.Listed("true false :", r.base) || !slices.ContainsFunc(r.args, mayBeOption)
		r.limitIf(policy.OpenEnded, !r.idle)
	case "set":
		r.idle = len(r.args) > 0 && !slices.ContainsFunc(r.args, func(w shell.Word) bool {
			flags := len(w.Text) > 1 && (w.Text[0] == '-' || w.Text[0] == '+') &&
				strings.Trim(w.Text[1:], "euxvo") == ""
			return !flags && !match.Listed(harmlessShellOptions, w.Text)
		})
		if !r.idle {
			r.GiveUp()
		}
	case "source", ".":
		r.name = "source"
		if len(r.args) > 0 {
			r.scriptWithArguments(r.args)
		}
	case "eval", "trap", "alias":
		r.GiveUp()
		for _, word := range r.args {
			r.checkDownloaded(shell.Word{Fetched: word.Fetched})
		}
		code := joined(r.args)
		if r.base == "alias" {
			_, code, _ = strings.Cut(code, "=")
		}
		r.encloseScript(code, r.Folders)
	default:
		r.limit(policy.OpenEnded)
		r.GiveUp()
	}
}
