// Package maxwait decides how long a call may wait for the person before it tells the model to repeat it.
package maxwait

import (
	"os"
	"strconv"
	"time"
)

const (
	claudeCode = "claude-code"
	// ClaudeBackground is when Claude Code moves an open call to the background. It then hands the model
	// the result with a notice that no person spoke and that nothing in it is consent.
	ClaudeBackground = 2 * time.Minute
	// backgroundEnv changes that time, and 0 turns it off. Claude Code passes it on to its servers.
	backgroundEnv = "CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS"
)

// For returns the limit for the client with this clientInfo name, given --max-wait. Zero is no limit.
func For(client string, flag time.Duration) time.Duration {
	if client != claudeCode {
		return flag
	}
	limit := ClaudeBackground
	if millis, err := strconv.ParseUint(os.Getenv(backgroundEnv), 10, 32); err == nil {
		limit = time.Duration(millis) * time.Millisecond
	}
	limit = Within(limit)
	if limit == 0 || flag > 0 && flag < limit {
		return flag
	}
	return limit
}

// Within returns the limit for a client with this timeout. It leaves a sixth of the time for an approved tool to run.
func Within(timeout time.Duration) time.Duration { return timeout - timeout/6 }
