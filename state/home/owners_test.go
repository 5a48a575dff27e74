package home

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"proceed-mcp/state/fault"
)

func TestWhichOwnerIsMeant(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	wantPicked := func(named, want string) {
		t.Helper()
		if got, err := h.Owner(named); err != nil || got.ID != want || got.Label != want {
			t.Errorf("Owner(%q) = %v, %v; want %s", named, got, err, want)
		}
	}
	wantRefused := func(named string, code fault.Code, words string) {
		t.Helper()
		_, err := h.Owner(named)
		wantFault(t, err, code, words)
	}
	wantRefused("", fault.AuthRequired, "owner add default")
	check(t, h.AddOwner("a", ""))
	wantPicked("", "a")
	wantRefused("b", fault.AuthRequired, "no owner b")
	check(t, h.AddOwner("b", ""))
	wantRefused("", fault.InvalidArgument, "(a, b)")
	wantRefused("../control", fault.InvalidArgument, "a-z")
	check(t, h.AddOwner("default", ""))
	wantPicked("", "default")
	wantPicked("b", "b")
}

func TestAnOwnerAddedAgainIsAnotherOwner(t *testing.T) {
	t.Parallel()
	h := newHome(t, "a")
	first, err := h.Owner("a")
	check(t, err)
	token, err := os.ReadFile(h.path(credentialsName, "owner.a.token"))
	check(t, err)
	check(t, h.RemoveOwner("a"))
	if exists(h.path(credentialsName, "owner.a.token")) {
		t.Error("the credential is left")
	}
	// A crash can leave the file behind.
	check(t, os.WriteFile(h.path(credentialsName, "owner.a.token"), token, 0o600))
	_, err = h.Owner("a")
	wantFault(t, err, fault.AuthRequired, "no owners")
	check(t, h.AddOwner("a", ""))
	second, err := h.Owner("a")
	check(t, err)
	if first.Credential == second.Credential || first.Identity() == second.Identity() {
		t.Error("it inherited the old identity")
	}
}

func TestConcurrentEditsLoseNothingAndNeverDisturbAReader(t *testing.T) {
	t.Parallel()
	h := newHome(t, "steady")
	var editors sync.WaitGroup
	for i := range 6 {
		editors.Go(func() {
			id := fmt.Sprint("owner-", i)
			for _, err := range []error{h.AddOwner(id, ""), h.RemoveOwner(id), h.AddOwner(id, "")} {
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { editors.Wait(); close(done) }()
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		default:
		}
		if owners, err := h.Owners(); err != nil || owners[0].ID != "steady" || finished && len(owners) != 7 {
			t.Errorf("got %v, %v", owners, err)
		}
	}
}

func TestADamagedCredentialIsNamedNotQuoted(t *testing.T) {
	t.Parallel()
	h := newHome(t, "a")
	path := h.path(credentialsName, "owner.a.token")
	for _, content := range []string{"", strings.Repeat("ab", 31), strings.Repeat("ab", 33), strings.Repeat("ab", 31) + "zz"} {
		check(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := h.Owner("a")
		wantFault(t, err, fault.StorageFailure, "owner.a.token is not 64 hex digits; a person must run `proceed-mcp owner remove a`")
	}
	check(t, os.Remove(path))
	_, err := h.Owners()
	wantFault(t, err, fault.StorageFailure, "owner.a.token is missing")
	check(t, h.RemoveOwner("a"))

	check(t, os.Remove(h.path(credentialsName, controlName)))
	_, err = h.Lock()
	wantFault(t, err, fault.StorageFailure, "control.token is missing")
}

func TestACredentialNeverPrints(t *testing.T) {
	t.Parallel()
	printed := func(owner Owner) string {
		var out bytes.Buffer
		for _, verb := range strings.Fields("%v %+v %#v %s %q %x %X %d %c %b") {
			fmt.Fprintf(&out, verb+verb+verb, owner, &owner, owner.Credential)
		}
		timeless := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		}}
		slog.New(slog.NewTextHandler(&out, timeless)).Info("", "owner", owner, "credential", owner.Credential)
		slog.New(slog.NewJSONHandler(&out, timeless)).Info("", "owner", owner, "credential", owner.Credential)
		return out.String()
	}
	secret := newCredential()
	if got := printed(Owner{Credential: secret}); got != printed(Owner{}) {
		t.Errorf("the output depends on the credential: %s", got)
	}
	if key := (Owner{Credential: secret}).Identity().Key; strings.Contains(hex.EncodeToString(secret[:]), key) {
		t.Error("the key is part of the credential")
	}
}

func TestTheLockHasOneHolderAndNamesIt(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	wantHolder := func(want int) {
		t.Helper()
		if pid, held, err := h.Holder(); pid != want || held != (want != 0) || err != nil {
			t.Errorf("Holder() = %d, %v, %v; want %d", pid, held, err, want)
		}
	}
	wantHolder(0)
	check(t, os.WriteFile(h.path(brokerLockName), []byte(`{"pid":99999999999999}`+"\nleft by a killed broker\n"), 0o600))
	wantHolder(0)
	lock, err := h.Lock()
	check(t, err)
	wantHolder(os.Getpid())
	_, err = h.Lock()
	wantFault(t, err, fault.BrokerUnavailable, fmt.Sprintf("(pid %d)", os.Getpid()))
	lock.Release()
	wantHolder(0)
	lock, err = h.Lock()
	check(t, err)
	lock.Release()
}
