package agent

import (
	"strings"

	"proceed-mcp/wire/mcp/jsonrpc"
)

// OneLine quotes a name or path only if it has a line break.
func OneLine(text string) string {
	if strings.Contains(text, "\n") {
		return string(jsonrpc.Quote(text))
	}
	return text
}

// Cut keeps at most this many characters, and marks a cut.
func Cut(text string, most int) string {
	count := 0
	for at := range text {
		count++
		if count > most {
			return text[:at] + "…"
		}
	}
	return text
}
