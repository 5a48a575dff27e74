package e2etest

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

type NoteText struct {
	Text string `json:"text"`
}

// notesServer is the server behind the gate. Its one effect is a call to record.
func notesServer(options *mcp.ServerOptions, record func(text string)) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, options)
	add := func(tool *mcp.Tool, do func(context.Context, *mcp.CallToolRequest, string) string) {
		mcp.AddTool(server, tool, func(ctx context.Context, request *mcp.CallToolRequest, in NoteText) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: do(ctx, request, in.Text)}}}, nil, nil
		})
	}
	inHeader := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{
		"text": {Type: "string", Extra: map[string]any{"x-mcp-header": "Text"}},
	}}
	add(&mcp.Tool{Name: "write", Description: "Adds a note.\nKeeps <all> the others.", InputSchema: inHeader}, func(_ context.Context, _ *mcp.CallToolRequest, text string) string {
		record(text)
		return "wrote " + text
	})
	add(&mcp.Tool{Name: "echo", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, func(ctx context.Context, request *mcp.CallToolRequest, text string) string {
		if token := request.Params.GetProgressToken(); token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: 1, Message: text})
		}
		return text
	})
	add(&mcp.Tool{Name: "env.get"}, func(_ context.Context, _ *mcp.CallToolRequest, name string) string { return os.Getenv(name) })
	add(&mcp.Tool{Name: "hang"}, func(ctx context.Context, _ *mcp.CallToolRequest, _ string) string {
		record("hanging")
		<-ctx.Done()
		record("released")
		return ""
	})
	add(&mcp.Tool{Name: "crash"}, func(context.Context, *mcp.CallToolRequest, string) string {
		os.Exit(7)
		return ""
	})
	return server
}

// NotesCommand starts this test binary as a server on stdio, in one of the roles of serveNotes.
func NotesCommand(role ...string) []string {
	return append([]string{os.Args[0], "as-server"}, role...)
}

// serveNotes is the body of notesCommand. Notes go to a file in its working directory.
func serveNotes() {
	options := &mcp.ServerOptions{}
	switch role := os.Args[2]; role {
	case "newest":
		options.SupportedProtocolVersions = []string{rig.NewestProtocol}
	case "scripted":
		// The test plays the server, at the other end of this connection.
		if test, err := net.Dial("tcp", os.Args[3]); err == nil {
			go func() { _, _ = io.Copy(test, os.Stdin); os.Exit(0) }()
			_, _ = io.Copy(os.Stdout, test)
		}
		os.Exit(0)
	case "noisy":
		fmt.Fprint(os.Stderr, strings.Repeat("a line of the server's log\n", 200_000))
	case "stubborn", "stubborn-child":
		// Each holds a connection to the test for as long as it lives, and ignores every polite request to stop.
		signal.Ignore(syscall.SIGTERM)
		if child := NotesCommand("stubborn-child", os.Args[3]); role == "stubborn" {
			_ = exec.Command(child[0], child[1:]...).Start()
		}
		if lifeline, err := net.Dial("tcp", os.Args[3]); err == nil {
			_, _ = lifeline.Read(make([]byte, 1))
		}
		os.Exit(0)
	}
	fmt.Println("Notes server 1.0, ready!")
	fmt.Fprintln(os.Stderr, "notes: starting")
	_ = notesServer(options, func(text string) {
		if file, err := os.OpenFile("notes", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
			fmt.Fprintln(file, text)
			file.Close()
		}
	}).Run(context.Background(), &mcp.StdioTransport{})
	os.Exit(0)
}

func WantNotes(t *testing.T, r *rigtest.Rig, want string) {
	t.Helper()
	if got, _ := os.ReadFile(filepath.Join(r.Dir, "notes")); string(got) != want {
		t.Fatalf("the server wrote %q, want %q", got, want)
	}
}

// WriteServers saves a servers file in which NOTES stands for the command and args of the notes server.
func WriteServers(r *rigtest.Rig, text string, role ...string) string {
	command := NotesCommand(append(role, "plain")...)
	entry, err := json.Marshal(map[string]any{"command": command[0], "args": command[1:]})
	r.Check(err)
	path := filepath.Join(r.Dir, "servers.json")
	r.Check(os.WriteFile(path, []byte(strings.ReplaceAll(text, "NOTES", string(entry[1:len(entry)-1]))), 0o600))
	return path
}

const TrackerToken = "made-up-tracker-token"

// RemoteNotes is the notes server on Streamable HTTP. It wants a bearer header.
type RemoteNotes struct {
	*mcp.Server
	URL   string
	Notes chan string

	mu       sync.Mutex
	requests []*http.Request
}

func StartRemoteNotes(t *testing.T, options mcp.StreamableHTTPOptions, wrap ...func(http.Handler) http.Handler) *RemoteNotes {
	remote := &RemoteNotes{Notes: make(chan string, 100)}
	remote.Server = notesServer(nil, func(text string) { remote.Notes <- text })
	var handler http.Handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return remote.Server }, &options)
	for _, wrap := range wrap {
		handler = wrap(handler)
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		remote.mu.Lock()
		remote.requests = append(remote.requests, request.Clone(context.Background()))
		remote.mu.Unlock()
		if given := request.Header.Get("Authorization"); given != "Bearer "+TrackerToken {
			http.Error(w, `{"error":{"code":1,"message":"bad credential `+given+`"}}`, http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	}))
	t.Cleanup(func() {
		web.CloseClientConnections()
		web.Close()
	})
	remote.URL = web.URL
	return remote
}

func (n *RemoteNotes) Seen() []*http.Request {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.requests
}

func WantRefusal(t *testing.T, answer rig.Answer, reason string) {
	t.Helper()
	if WantText(t, answer.Text, reason); !answer.Result.IsError {
		t.Fatalf("not an error: %s", answer.Text)
	}
}
