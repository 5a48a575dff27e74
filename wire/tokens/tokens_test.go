package tokens

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"proceed-mcp/state/fault"
	"proceed-mcp/state/home"
	"proceed-mcp/state/symlinktest"
)

const (
	secret = "123456:stored-secret"

	Telegram Token = home.TokenEnv
	SlackBot Token = home.SlackBotTokenEnv
	SlackApp Token = home.SlackAppTokenEnv
)

// newStore has an empty home, none of our variables, and a keychain in memory.
func newStore(t *testing.T) *Store {
	t.Helper()
	userHome := t.TempDir()
	t.Setenv("HOME", userHome)
	t.Setenv("USERPROFILE", userHome)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", "unix:path="+filepath.Join(userHome, "no-bus"))
	clearVariables(t)
	keyring.MockInit()
	return storeFor(t, filepath.Join(userHome, "state"))
}

func clearVariables(t *testing.T) {
	t.Helper()
	for _, name := range append(networkVariables[:], string(Telegram), string(SlackBot), string(SlackApp)) {
		for _, variant := range []string{name, strings.ToLower(name)} {
			t.Setenv(variant, "")
			check(t, os.Unsetenv(variant))
		}
	}
}

func storeFor(t *testing.T, stateDir string) *Store {
	t.Helper()
	s, err := For(stateDir)
	check(t, err)
	return s
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, s *Store, token Token, wanted, want Place) {
	t.Helper()
	if got, err := s.Save(t.Context(), token, secret, wanted); err != nil || got != want {
		t.Fatalf("stored in place %v, want %v: %v", got, want, err)
	}
}

func TestATokenGoesToTheKeychainAndTheEnvironmentWins(t *testing.T) {
	s := newStore(t)
	save(t, s, Telegram, InKeychain, InKeychain)
	save(t, s, SlackBot, InKeychain, InKeychain)
	if text, err := os.ReadFile(s.Path()); err != nil || strings.Contains(string(text), secret) {
		t.Errorf("the file holds %s, %v", text, err)
	}
	t.Setenv(string(SlackBot), "xoxb-mine")
	check(t, s.Export(t.Context()))
	if Telegram.Value() != secret || SlackBot.Value() != "xoxb-mine" || SlackApp.Value() != "" {
		t.Errorf("exported %q, %q and %q", Telegram.Value(), SlackBot.Value(), SlackApp.Value())
	}
}

func TestALockedKeychainIsNotAMissingToken(t *testing.T) {
	s := newStore(t)
	save(t, s, Telegram, InKeychain, InKeychain)
	keyring.MockInitWithError(errors.New("locked"))
	save(t, s, SlackBot, InKeychain, InFile)
	if err := s.Export(t.Context()); !errors.Is(err, ErrLocked) || SlackBot.Value() != secret {
		t.Errorf("got %v, and %q from the file", err, SlackBot.Value())
	}
	if err := s.Forget(t.Context()); !errors.Is(err, ErrLocked) {
		t.Errorf("forgot a token that the keychain still holds: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := s.Await(ctx, func(error) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("did not wait: %v", err)
	}
	t.Setenv(string(Telegram), "1:mine")
	check(t, s.Export(t.Context()))
}

func TestMovingOrForgettingATokenEmptiesTheKeychain(t *testing.T) {
	s := newStore(t)
	save(t, s, Telegram, InKeychain, InKeychain)
	save(t, s, SlackBot, InKeychain, InKeychain)
	save(t, s, Telegram, InFile, InFile)
	check(t, s.Forget(t.Context()))
	left, err := keyring.ListUsers(keychainService)
	if _, statErr := os.Stat(s.Path()); err != nil || len(left) > 0 || statErr == nil {
		t.Errorf("left %q in the keychain (%v), and the file: %v", left, err, statErr == nil)
	}
}

func TestATokenBelongsToOneStateFolderByAnyOfItsNames(t *testing.T) {
	s := newStore(t)
	save(t, s, Telegram, InKeychain, InKeychain)
	check(t, storeFor(t, s.stateDir+"2").Export(t.Context()))
	if Telegram.Value() != "" {
		t.Error("another folder got the token")
	}
	link := filepath.Join(t.TempDir(), "link")
	symlinktest.Make(t, filepath.Dir(s.stateDir), link)
	if got, err := storeFor(t, filepath.Join(link, "state")).Get(t.Context(), Telegram); got != secret {
		t.Errorf("through a link: %q, %v", got, err)
	}
}

func TestNoTokenIsWrittenInsideTheStateFolder(t *testing.T) {
	s := storeFor(t, filepath.Dir(newStore(t).stateDir))
	if _, err := s.Save(t.Context(), Telegram, secret, InFile); !fault.Is(err, fault.InvalidArgument) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedOrOpenFileIsNamedAndNotQuoted(t *testing.T) {
	s := newStore(t)
	for _, text := range []string{"", secret, "null", `{"tokens":null}`, `{"tokens":{"` + secret + `":1}}`} {
		check(t, s.Put(fileName, []byte(text)))
		if err := s.Export(t.Context()); !fault.Is(err, fault.StorageFailure) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: %v", text, err)
		}
	}
	if runtime.GOOS != "windows" {
		check(t, os.Chmod(s.Path(), 0o644))
		if err := s.Export(t.Context()); err == nil || !strings.Contains(err.Error(), "chmod 600") {
			t.Errorf("an open file: %v", err)
		}
	}
}

func TestNetworkSettingsStayUntilTheyAreEmptied(t *testing.T) {
	s := newStore(t)
	keep := func(want string) {
		t.Helper()
		names, err := s.SaveNetwork()
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("stored %q: %v", got, err)
		}
		clearVariables(t)
	}
	t.Setenv("https_proxy", "http://me:pw@127.0.0.1:1")
	t.Setenv("PROCEED_TELEGRAM_API_URL", "http://127.0.0.1:2")
	keep("HTTPS_PROXY PROCEED_TELEGRAM_API_URL")
	keep("HTTPS_PROXY PROCEED_TELEGRAM_API_URL")

	t.Setenv("PROCEED_TELEGRAM_API_URL", "http://127.0.0.1:3")
	check(t, s.Export(t.Context()))
	if proxy, api := os.Getenv("HTTPS_PROXY"), os.Getenv("PROCEED_TELEGRAM_API_URL"); proxy != "http://me:pw@127.0.0.1:1" || api != "http://127.0.0.1:3" {
		t.Errorf("exported %q and %q", proxy, api)
	}
	t.Setenv("HTTPS_PROXY", "")
	keep("PROCEED_TELEGRAM_API_URL")
}
