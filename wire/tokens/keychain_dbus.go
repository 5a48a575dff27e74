//go:build !darwin && !windows

package tokens

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	busVariable   = "DBUS_SESSION_BUS_ADDRESS"
	retryInterval = 2 * time.Second
	// attemptsPerWake spaces out the attempts that may start the keychain's daemon, which can fail until a login.
	attemptsPerWake = 30
)

// findKeychain names the session bus. Without a name the library would run dbus-launch, and leave a stray bus behind.
func findKeychain() error {
	if address := os.Getenv(busVariable); address != "" && address != "autolaunch:" {
		return nil
	}
	socket := filepath.Join(os.Getenv("XDG_RUNTIME_DIR"), "bus")
	if _, err := os.Stat(socket); err != nil || !filepath.IsAbs(socket) {
		return errors.New("this session has no message bus")
	}
	return os.Setenv(busVariable, "unix:path="+dbus.EscapeBusAddressValue(socket))
}

// worthRetrying reports whether the keychain is open, so that a person who dismissed its dialog gets no other.
func worthRetrying(ctx context.Context, attempt int) bool {
	if findKeychain() != nil {
		return false
	}
	bus, err := dbus.SessionBus()
	if err != nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, keychainTimeout)
	defer cancel()
	flags := dbus.FlagNoAutoStart
	if attempt%attemptsPerWake == 0 {
		flags = 0
	}
	// The library uses the first of these that exists.
	for _, path := range []dbus.ObjectPath{"/org/freedesktop/secrets/collection/login",
		"/org/freedesktop/secrets/aliases/default"} {
		var locked bool
		err := bus.Object("org.freedesktop.secrets", path).
			CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", flags, "org.freedesktop.Secret.Collection",
				"Locked").Store(&locked)
		if err == nil {
			return !locked
		}
	}
	return false
}
