package service

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array>
    <string>%s</string>
    <string>service</string>
    <string>run</string>
    <string>--state-dir</string>
    <string>%s</string>
  </array>
  <key>EnvironmentVariables</key><dict><key>HOME</key><string>%s</string></dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
`

// bootstrapTimeout outlasts the seconds for which launchd refuses a label that was just booted out.
const bootstrapTimeout = 15 * time.Second

type launchd struct{ target }

func (l launchd) String() string { return "launchd agent " + l.name }

func (l launchd) file() string {
	return filepath.Join(l.userHome, "Library", "LaunchAgents", l.name+".plist")
}

func (l launchd) define(program string) ([]byte, error) {
	text := fmt.Appendf(nil, plistTemplate, l.name, escapeXML(program), escapeXML(l.stateDir), escapeXML(l.userHome))
	return text, nil
}

// escapeXML uses package html, because encoding/xml would add its start-up to every hook.
func escapeXML(text string) string { return html.EscapeString(text) }

// launchdDomain exists while the account is logged in at the screen.
func launchdDomain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (l launchd) label() string { return launchdDomain() + "/" + l.name }

func launchctl(ctx context.Context, args ...string) error {
	_, err := runManager(ctx, "launchctl", args...)
	return err
}

func (launchd) available(ctx context.Context) error { return launchctl(ctx, "print", launchdDomain()) }

func (l launchd) register(ctx context.Context) error { return launchctl(ctx, "enable", l.label()) }

// unregister has nothing to do: launchd reads the folder at each login.
func (launchd) unregister(context.Context) error { return nil }

func (l launchd) state(ctx context.Context) (registered, running bool, err error) {
	if output, err := runManager(ctx, "launchctl", "print", l.label()); err == nil {
		return true, strings.Contains(output, "\tpid = "), nil
	}
	return true, false, l.available(ctx)
}

func (l launchd) start(ctx context.Context) (err error) {
	_ = poll(ctx, bootstrapTimeout, func() bool {
		err = launchctl(ctx, "bootstrap", launchdDomain(), l.file())
		return err == nil
	})
	if err != nil {
		return err
	}
	// launchd may put off the start that RunAtLoad asks for.
	return launchctl(ctx, "kickstart", l.label())
}

func (l launchd) stop(ctx context.Context) error {
	_ = launchctl(ctx, "bootout", l.label()) // fails for an agent that is not loaded, and for one that is still ending
	if poll(ctx, stopTimeout, func() bool { return launchctl(ctx, "print", l.label()) != nil }) != nil {
		return fmt.Errorf("the %s does not stop", l)
	}
	return nil
}

func (launchd) lifetime(context.Context) string {
	return "It starts when you log in and comes back after a crash. It stops when you log out."
}
