package workspace_test

import (
	"runtime"
	"testing"
)

func TestARuleForRmKnowsEachSpellingOfItsOptions(t *testing.T) {
	f := newFixture(t)
	for _, command := range []string{"rm -rf", "rm -Rf", "rm --recursive --force"} {
		rules := parseRules(t, `{"command": "`+command+`", "then": "deny"}`)
		f.wantVerdict(rules, "deny", "rm -rf src \n rm -fR src \n rm --recursive --force src \n rm -r src --force")
		f.wantVerdict(rules, "", "rm -R src \n rm --force README")
	}
}

func TestGitsShortAddressNamesAHost(t *testing.T) {
	f := newFixture(t)
	rules := parseRules(t, `{"fetch": "paste.example", "then": "deny"}`)
	f.wantVerdict(rules, "deny", `
		git clone git@paste.example:x/y.git
		git push ana@Paste.Example:x main
		git clone git@paste.example:$REPO
		npm install git@paste.example:x/y`)
	f.wantVerdict(rules, "", "git clone git@example.com:x \n git config user.email ana@paste.example")
	f.wantOffer("exact", "git pull git@example.com:x/y main")
	f.wantOffer("read", "git show 'main@{1}:a.txt' \n git show pkg@1.2.0:a.txt")
	if runtime.GOOS != "windows" { // There one character and a colon may name a drive.
		f.wantOffer("read", "git show @:a.txt")
	}
}
