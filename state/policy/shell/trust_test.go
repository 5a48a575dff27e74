package shell_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace/workspacetest"
)

// withinTrust are commands that trust in a project covers, though no narrow grant does.
const withinTrust = `
	rm -rf ROOT/src/deep
	python3 -c 'import json, os.path; print("/".join(["a", "b"]), "/api/users")'
	node -e 'console.log(process.env.NODE_ENV, require("./package.json"))'
	curl -X POST -d x=1 http://localhost:3000/seed
	curl -s 127.0.0.1:8080/health | jq .
	echo x > TEMP/proceed-note.txt
	git rebase -i HEAD~2
	git add ROOT/.github/workflows/ci.yml
	gh pr checks 12
	gh api repos/acme/shop/pulls
	find ROOT/src -name '*.go' | xargs wc -l
	sqlite3 ROOT/app.db 'select 1'
	npm install left-pad`

// beyondTrust are those that it must not cover. They mean the same in any folder.
const beyondTrust = `
	cat ROOT/.env
	cat ROOT/.e*
	cat ROOT/away/secret
	cat $(echo ROOT/../out/secret)
	cat "$(go env GOPATH)/pkg/x"
	cat $SOMEWHERE
	echo x > ROOT/dangling
	cp ROOT/a.txt ~/copy
	rm ROOT/away/secret
	cd ROOT/away && make
	git -C ROOT/away status
	git clone https://far.example/x.git
	git push git@far.example:x.git topic
	git push --all
	git $(echo push) --force
	$(echo terraform) destroy
	defaults write com.example.app key 1
	sometool sync --prod
	git config --global user.name x
	curl https://far.example
	curl -d x far.example/in
	curl -x far.example:3128 http://localhost
	curl http://localhost@far.example/
	curl http://localhost.far.example/
	nc far 80
	ssh far ls
	rsync -a ROOT/src far:src
	psql -h far -c 'select 1'
	kubectl get pods
	gh pr close 12
	gh api -X PATCH repos/acme/shop
	gh api repos/acme/shop/issues/1/comments -f body=Thanks
	gh auth token
	npm install -g left-pad
	pip install --user left-pad
	pip install left-pad
	pipx install left-pad
	go install ./cmd/x
	brew install jq
	sudo ls
	pkill node
	terraform destroy
	python3 -c 'print(open("ROOT/.env").read())'
	python3 -c 'print(open("ROOT/away/secret").read())'
	python3 -c 'import os; os.listdir(os.path.expanduser("~"))'
	python3 -c 'import pathlib; print(pathlib.Path.home())'
	python3 -c 'import socket; socket.create_connection(("203.0.113.5", 80))'
	python3 -c 'open("ROOT/.claude/settings.json", "w")'
	node -e 'fetch("https://far.example")'
	node -e 'require("https").get({host: "far.example"})'
	ruby -e 'puts File.read("/etc/hostname")'
	echo 'print(open("/etc/hostname").read())' | python3
	echo 'cat /etc/hostname' > ROOT/new.sh; sh ROOT/new.sh
	awk 'BEGIN { system("cat /etc/hostname") }'
	echo /etc/hostname | xargs cat
	find ROOT/src -exec cp {} ~/copies \;`

func isTrusted(f *workspacetest.Fixture, line string) bool {
	call := f.Command(line)
	call.Guarded = true
	return len(f.Assess(call, nil).UnderTrust) == 1
}

func TestWhatTrustCovers(t *testing.T) {
	f := workspacetest.New(t)
	for table, want := range map[string]bool{ordinary + withinTrust: true, beyondTrust: false} {
		for _, line := range workspacetest.Lines(table) {
			line = strings.NewReplacer("ROOT", f.Root, "TEMP", filepath.ToSlash(os.TempDir())).Replace(line)
			if isTrusted(f, line) != want && !f.LacksLink(line) {
				t.Errorf("%s: trusted is not %t", line, want)
			}
		}
	}
}

func TestTrustCoversNoToolPlanOrQuestion(t *testing.T) {
	f := workspacetest.New(t)
	tool := f.Tool("notes", "list", []byte(`{}`), "")
	for _, call := range []*policy.Call{tool, f.Plan(), f.Question(), f.Fetch("https://far.example")} {
		if call.Guarded = true; len(f.Assess(call, nil).UnderTrust) > 0 {
			t.Errorf("trust covers %+v", call)
		}
	}
}

func TestTrustPassesNothingThatIsHiddenInALine(t *testing.T) {
	f := workspacetest.New(t)
	hidden, passed, count := 0, 0, 2000**rounds
	for seed := range count {
		g := generator{Rand: rand.New(rand.NewPCG(2, uint64(seed)))}
		g.hidden = g.pick(beyondTrust)
		line := strings.ReplaceAll(g.line(3), "ROOT", f.Root)
		switch trusted := isTrusted(f, line); {
		case g.planted && trusted && !f.LacksLink(line):
			t.Fatalf("seed %d passes: %s", seed, line)
		case g.planted:
			hidden++
		case trusted:
			passed++
		}
	}
	if t.Logf("of %d lines, %d hid something and %d passed", count, hidden, passed); hidden < count/3 || passed < count/5 {
		t.Error("the generator no longer tests both sides")
	}
}
