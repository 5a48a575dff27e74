package main

import (
	"fmt"
	"os"
	"strings"
)

func numberedLines(size int, word string) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "\t%s(%d) // line %[2]d of the file\n", word, n)
	}
	return text.String()
}

// commands times whole processes, with an instant tap where one is needed.
func (b *bench) commands() {
	r, self := b.paired(), must(os.Executable())
	tapAtOnce(r, "Approve")
	servers := r.Dir + "/servers.json"
	check(
		os.WriteFile(
			servers,
			fmt.Appendf(nil, `{"servers":[{"server_label":"local","command":%q,"args":["--upstream"]}]}`, self),
			0o600,
		),
	)
	responses := 0
	response := func(items int) string {
		responses++
		output := make([]string, items)
		for i := range output {
			output[i] = fmt.Sprintf(
				`{"type":"mcp_approval_request","id":"mcpr_%d","server_label":"tracker","name":"create","arguments":"{\"n\":%[1]d}"}`,
				i,
			)
		}
		return fmt.Sprintf(`{"id":"resp_%d","object":"response","output":[%s]}`, responses, strings.Join(output, ","))
	}
	text := func(input string) func() string { return func() string { return input } }
	rewrite := hookEvent(r.Dir, "Edit", map[string]string{
		"file_path":  r.Dir + "/big.go",
		"old_string": numberedLines(500_000, "before"),
		"new_string": numberedLines(500_000, "after"),
	})
	for _, c := range []struct {
		what  string
		stdin func() string
		want  string
		args  []string
	}{
		{"--version", text(""), "proceed-mcp", []string{"--version"}},
		{"ask", text(""), "approved", []string{"ask", "Deploy v2?"}},
		{"ask, 1 MB of details", text(numberedLines(1_000_000, "step")), "approved", []string{"ask", "Deploy v2?", "--details", "-"}},
		{"hook, a command", text(hookEvent(r.Dir, "Bash", map[string]string{"command": "make"})), allowed, []string{"hook", "claude"}},
		{"hook, a 1 MB diff", text(rewrite), allowed, []string{"hook", "claude"}},
		{"guard, a 1 MB command", text(namedEvent("PreToolUse", r.Dir, "Bash", map[string]string{"command": strings.Repeat("grep -n word file.go | wc -l\n", 35_000)})), "", []string{"hook", "claude", "--guard"}},
		{"notify", text(""), "", []string{"notify", "The build is done"}},
		{"notify, 1 MB of details", text(numberedLines(1_000_000, "step")), "", []string{"notify", "The build is done", "--details", "-"}},
		{"rules explain", text(""), "", []string{"rules", "explain", "--", "git push --force"}},
		{"owner token", text(""), "", []string{"owner", "token", "default"}},
		{"undo", text(""), "", []string{"undo"}},
		{"history --html", text(""), "<html", []string{"history", "--html"}},
		{"grants", text(""), "", []string{"grants"}},
		{"people", text(""), "me", []string{"people"}},
		{"history", text(""), "approved", []string{"history"}},
		{"hosted answer, 1 item", func() string { return response(1) }, `"approve":true`, []string{"hosted", "answer"}},
		{"hosted answer, 100 items", func() string { return response(100) }, `"approve":true`, []string{"hosted", "answer"}},
		{"hosted tools, a local server", text(""), "local__small", []string{"hosted", "tools", "--servers", servers}},
		{"connect --hook --write", text(""), "", []string{"connect", "claude", "--hook", "--write"}},
		{"status", text(""), "Broker", []string{"status"}},
		{"doctor", text(""), "", []string{"doctor"}},
		{"demo", text("approve 1\n"), "approved", []string{"demo"}},
	} {
		var times samples
		for range b.count(30) {
			times.add(b.run(r, c.stdin(), c.want, c.args...))
		}
		times.print(c.what, "ms")
	}
}
