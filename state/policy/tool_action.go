package policy

import (
	"strconv"
	"strings"
)

// ToolAction is the action of a question about a tool call, which rules can match.
// It quotes the tool's name unless it is one plain word, so that it cannot pose as more of the sentence.
func ToolAction(server, tool string) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./"
	if strings.Trim(tool, plain) != "" {
		tool = strconv.Quote(tool)
	}
	return "Run " + tool + " on " + server
}
