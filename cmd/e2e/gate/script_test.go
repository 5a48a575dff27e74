package gate_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/cmd/e2e/e2etest"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
	"proceed-mcp/wire/mcp/jsonrpc"
)

// serverScript plays a server that no SDK would let one write. It returns the text for a request, in which
// $ID stands for the request's id. The handshake is answered for it.
type serverScript func(request *jsonrpc.Message) string

func resultLine(result string) string { return `{"jsonrpc":"2.0","id":$ID,"result":` + result + "}\n" }

func textResultLine(text string) string {
	return resultLine(`{"content":[{"type":"text","text":` + string(jsonrpc.Quote(text)) + `}]}`)
}

func (s serverScript) answer(text []byte) string {
	request, _ := jsonrpc.Parse(text)
	var answer string
	switch {
	case !request.IsRequest():
	case request.Method == jsonrpc.Initialize:
		answer = resultLine(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"scripted","version":"1"}}`)
	default:
		answer = s(request)
	}
	return strings.ReplaceAll(answer, "$ID", string(request.ID))
}

// listen returns the address to give notesCommand("scripted").
func (s serverScript) listen(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			process, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer process.Close()
				for lines := bufio.NewScanner(process); lines.Scan(); {
					_, _ = io.WriteString(process, s.answer(lines.Bytes()))
				}
			}()
		}
	}()
	return listener.Addr().String()
}

func (s serverScript) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	if request.Method != http.MethodPost {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	_, _ = io.WriteString(w, s.answer(body))
}

// listingServer is a server whose tools/list gives what list returns for a cursor, and whose every tool says "ran".
func listingServer(list func(cursor string) string) serverScript {
	return func(request *jsonrpc.Message) string {
		if request.Method == jsonrpc.ListTools {
			return resultLine(list(string(jsonrpc.Member(request.Params, "cursor"))))
		}
		return textResultLine("ran")
	}
}

// lineClient is a client that writes its own lines, and so sees exactly what the gate writes.
type lineClient struct {
	*rig.Process
	r      *rigtest.Rig
	lastID int
}

func scriptedGate(t *testing.T, r *rigtest.Rig, script serverScript, flags ...string) *lineClient {
	args := slices.Concat([]string{"gate", "--label", "notes"}, flags, []string{"--"}, e2etest.NotesCommand("scripted", script.listen(t)))
	return &lineClient{Process: r.Start(args...), r: r}
}

// begin sends a request, and returns the function that waits for its response.
func (c *lineClient) begin(method, params string) func() string {
	c.lastID++
	id := c.lastID
	c.r.Check(c.Type(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params)))
	return func() string { return c.r.Expect(c.Stdout, fmt.Sprintf(`.*"id":%d,"(?:result|error)".*\n`, id))[0] }
}

func (c *lineClient) call(tool, arguments string) func() string {
	return c.begin(jsonrpc.CallTool, fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func (c *lineClient) shakeHands(name string) {
	c.begin(jsonrpc.Initialize, `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"`+name+`","version":"1"}}`)()
	c.r.Check(c.Type(`{"jsonrpc":"2.0","method":"notifications/initialized"}`))
}

const (
	newestMeta   = `"_meta":{"` + jsonrpc.MetaVersion + `":"2026-07-28","` + jsonrpc.MetaCapabilities + `":{}}`
	readOnlyTool = `{"name":"read","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	changingTool = `{"name":"read","inputSchema":{"type":"object"}}`
)
