package e2etest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"proceed-mcp/cmd/internal/doctor"
	"proceed-mcp/cmd/internal/rig"
	"proceed-mcp/cmd/internal/rig/rigtest"
)

func WantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("no %q in: %s", part, got)
		}
	}
}

func WantAsked(t *testing.T, result rig.Result, code int, stdout string) {
	t.Helper()
	if result.Code != code || result.Stdout != stdout {
		t.Errorf("got %v\nwant exit %d and %q", result, code, stdout)
	}
}

// WantChecks checks that doctor --json found these faults, by name and words, and no others.
func WantChecks(t *testing.T, got rig.Result, code int, faults map[string]string) {
	t.Helper()
	var report struct {
		SchemaVersion int            `json:"schema_version"`
		Checks        []doctor.Check `json:"checks"`
	}
	err := json.Unmarshal([]byte(got.Stdout), &report, json.RejectUnknownMembers(true))
	ok, found := err == nil && got.Code == code && report.SchemaVersion == 1 && len(report.Checks) > 0, 0
	for _, check := range report.Checks {
		if check.State != doctor.OK && check.Code != doctor.CodeNotChecked {
			words, wanted := faults[check.Name]
			ok, found = ok && wanted && strings.Contains(check.Message, words), found+1
		}
	}
	if !ok || found != len(faults) {
		t.Errorf("want exit %d and the faults %q; got %v", code, faults, got)
	}
}

// WantOneDiagnostic checks for a single line on stderr, "proceed-mcp: cause; next step", that mentions each hint.
func WantOneDiagnostic(t *testing.T, got rig.Result, code int, hints ...string) {
	t.Helper()
	ok := got.Code == code && got.Stdout == "" && strings.HasPrefix(got.Stderr, "proceed-mcp: ") &&
		strings.Count(got.Stderr, "\n") == 1 && strings.Contains(got.Stderr, "; ")
	for _, hint := range hints {
		ok = ok && strings.Contains(got.Stderr, hint)
	}
	if !ok {
		t.Errorf("want exit %d and one line with a next step that mentions %q; got %v", code, hints, got)
	}
}

// LeavesStateAlone fails the test if the state folder's files differ when the returned function runs.
func LeavesStateAlone(t *testing.T, r *rigtest.Rig) func() {
	before := r.Files()
	return func() {
		t.Helper()
		if diff := cmp.Diff(before, r.Files()); diff != "" {
			t.Errorf("the state folder changed:\n%s", diff)
		}
	}
}

func WantNoStateFolder(t *testing.T, r *rigtest.Rig) {
	t.Helper()
	if _, err := os.Stat(r.StateDir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a state folder was made (%v)", err)
	}
}

// AwaitStatusText is awaitStatus for the text that a person reads, which it returns.
func AwaitStatusText(r *rigtest.Rig, want string) (text string) {
	for range 500 {
		if text = r.Succeed("status"); strings.Contains(text, want) {
			return text
		}
	}
	r.Check(fmt.Errorf("waited in vain for %q in:\n%s", want, text))
	return text
}
