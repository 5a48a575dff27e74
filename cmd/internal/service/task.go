package service

import (
	"context"
	"fmt"
	"os/exec"
	"os/user"

	"golang.org/x/text/encoding/unicode"
)

// taskTemplate names the account in its logon trigger, since a trigger for every account needs an administrator.
// The scheduler does not restart a program that ends, so a second trigger tries each minute. conhost hides the window.
const taskTemplate = `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>proceed-mcp broker</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>%[1]s</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT1M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>%[1]s</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>%%SystemRoot%%\System32\conhost.exe</Command>
      <Arguments>--headless "%[2]s" service run --state-dir "%[3]s"</Arguments>
    </Exec>
  </Actions>
</Task>
`

type logonTask struct{ target }

func (t logonTask) String() string { return "logon task " + t.taskName() }

func (t logonTask) file() string { return t.path("task.xml") }

func (t logonTask) define(program string) ([]byte, error) {
	account, err := user.Current()
	if err != nil {
		return nil, fmt.Errorf("cannot find this account's name: %w", err)
	}
	text := fmt.Appendf(nil, taskTemplate, escapeXML(account.Username), escapeXML(program), escapeXML(t.stateDir))
	return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
}

// schtasks leaves the output unread, since Windows translates it.
func (t logonTask) schtasks(ctx context.Context, verb string, args ...string) error {
	_, err := runManager(ctx, "schtasks", append([]string{verb, "/TN", t.taskName()}, args...)...)
	return err
}

// taskName differs between accounts, which share one list of tasks.
func (t logonTask) taskName() string { return t.name + "-" + digest([]byte(t.userHome))[:6] }

func (logonTask) available(context.Context) error {
	_, err := exec.LookPath("schtasks")
	return err
}

func (t logonTask) register(ctx context.Context) error {
	return t.schtasks(ctx, "/Create", "/XML", t.file(), "/F")
}

func (t logonTask) registered(ctx context.Context) bool { return t.schtasks(ctx, "/Query") == nil }

func (t logonTask) unregister(ctx context.Context) error {
	if !t.registered(ctx) {
		return nil
	}
	return t.schtasks(ctx, "/Delete", "/F")
}

func (t logonTask) state(ctx context.Context) (registered, running bool, err error) {
	return t.registered(ctx), len(t.processes()) > 0, nil
}

func (t logonTask) start(ctx context.Context) error {
	if err := t.schtasks(ctx, "/Change", "/ENABLE"); err != nil {
		return err
	}
	if err := t.schtasks(ctx, "/Run"); err != nil {
		return err
	}
	_ = poll(ctx, stopTimeout, func() bool { return len(t.processes()) > 0 }) // the caller learns how the start went
	return nil
}

// stop disables the task, or its trigger would start it again within a minute.
func (t logonTask) stop(ctx context.Context) error {
	if t.registered(ctx) {
		if err := t.schtasks(ctx, "/Change", "/DISABLE"); err != nil {
			return err
		}
		defer t.schtasks(ctx, "/End") //nolint:errcheck // It ends a conhost that lingers, and fails if there is none.
	}
	return t.stopProcesses(ctx)
}

func (logonTask) lifetime(context.Context) string {
	return "It starts when you log in and comes back within a minute after a crash. It stops when you log out."
}
