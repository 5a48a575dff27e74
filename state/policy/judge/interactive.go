package judge

import (
	"proceed-mcp/state/policy/match"
	"proceed-mcp/state/policy/programs"
)

// awaitsTyping reports whether a client such as psql or ssh is given no command, and so takes them as they are typed.
func (r *programRun) awaitsTyping() bool {
	p := r.program
	if r.Input.Given || p.Batch == programs.Always || parse(p.Syntax, r.args).has(p.Batch+" --help --version") {
		return false
	}
	// The word after an option may be its value, as in "redis-cli -h cache", unless it is a statement.
	operands, afterOption := 0, false
	for _, word := range r.args {
		if isSQL(word.Text) || match.Any("*.js @*", word.Text) {
			return false
		}
		isOption := match.IsOption(word.Text)
		if !isOption && !afterOption {
			operands++
		}
		afterOption = isOption && !match.Listed(p.Plain, word.Text)
	}
	return p.BatchOperands == 0 || operands < p.BatchOperands
}
