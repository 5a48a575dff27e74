package rules_test

import (
	"runtime"
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestARuleForRmKnowsEachSpellingOfItsOptions(t *testing.T) {
	f := workspacetest.New(t)
	for _, command := range []string{"rm -rf", "rm -Rf", "rm --recursive --force"} {
		rules := workspacetest.ParseRules(t, `{"command": "`+command+`", "then": "deny"}`)
		f.WantVerdict(rules, "deny", "rm -rf src \n rm -fR src \n rm --recursive --force src \n rm -r src --force")
		f.WantVerdict(rules, "", "rm -R src \n rm --force README")
	}
}

func TestGitsShortAddressNamesAHost(t *testing.T) {
	f := workspacetest.New(t)
	rules := workspacetest.ParseRules(t, `{"fetch": "paste.example", "then": "deny"}`)
	f.WantVerdict(rules, "deny", `
		git clone git@paste.example:x/y.git
		git push ana@Paste.Example:x main
		git clone git@paste.example:$REPO
		npm install git@paste.example:x/y`)
	f.WantVerdict(rules, "", "git clone git@example.com:x \n git config user.email ana@paste.example")
	f.WantOffer("exact", "git pull git@example.com:x/y main")
	f.WantOffer("read", "git show 'main@{1}:a.txt' \n git show pkg@1.2.0:a.txt")
	if runtime.GOOS != "windows" { // There one character and a colon may name a drive.
		f.WantOffer("read", "git show @:a.txt")
	}
}
