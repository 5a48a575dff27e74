package e2etest

import (
	"fmt"
	"strings"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func FunctionItem(id, name, text string) string {
	return fmt.Sprintf(`{"type":"function_call","id":"fc_%s","call_id":%[1]q,"name":%q,"arguments":%q}`, id, name, `{"text":"`+text+`"}`)
}

func HostedResponse(id string, items ...string) string {
	return fmt.Sprintf(`{"id":%q,"object":"response","output":[%s]}`, id, strings.Join(items, ","))
}

// HostedProcess is a running `hosted answer`.
type HostedProcess struct {
	*rig.Process
	r     *rigtest.Rig
	lines int
}

func StartHosted(r *rigtest.Rig, flags ...string) *HostedProcess {
	return &HostedProcess{Process: r.Start(append([]string{"hosted", "answer"}, flags...)...), r: r}
}

func (p *HostedProcess) Feed(value string) { p.r.Check(p.Type(value)) }

func (p *HostedProcess) NextLine() string {
	p.lines++
	return p.r.Expect(p.Stdout, fmt.Sprintf(`\A(?:.*\n){%d}(.*)\n`, p.lines-1))[1]
}

func (p *HostedProcess) Answer(value string) string {
	p.Feed(value)
	return p.NextLine()
}
