package judge_test

import (
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/git/gittest"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

// wantGuard checks rows of "line => what the guard's card offers", which is "risky" or "silent" if it offers nothing.
func wantGuard(t *testing.T, f *workspacetest.Fixture, table string) {
	t.Helper()
	for _, row := range workspacetest.Lines(table) {
		line, want, _ := strings.Cut(row, " => ")
		call := f.Command(line)
		call.GuardOnly = true
		a := f.Assess(call, nil)
		got := strings.ReplaceAll(policy.Describe(a.Scopes), "`", "")
		if a.Risk != "" {
			got = "risky"
		} else if !a.StopsGuard() {
			got = "silent"
		}
		if got != want && !f.LacksLink(line) {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestASensitiveActIsOfferedForItsTarget(t *testing.T) {
	wantGuard(t, workspacetest.New(t), `
		make && echo A=1 >> .env => writing .env
		echo x > settings => writing .env
		cp .env.example src/.env.local => writing src/.env.local
		sed -i s/a/b/ .github/workflows/ci.yml => writing .github/workflows/ci.yml
		cp a.txt .env.example => silent
		rm .env => risky
		echo x > ../out/.env => risky
		echo x > .git/.env => risky
		pkill -9 node => ending every process that matches node
		ps aux | grep vite | awk '{print $2}' | xargs kill => ending every process that matches ps aux | grep vite | awk '{print $2}'
		docker ps -q | xargs docker rm -f => cleaning up with docker rm -f $ITEM
		docker kill $(docker ps -q) => cleaning up with docker kill $(docker ps -q)
		DOCKER_HOST=tcp://prod docker image prune => cleaning up with DOCKER_HOST=tcp://prod docker image prune
		docker volume prune => risky
		curl -XDELETE https://api.example.com/items/$ID => deleting through api.example.com
		python3 -c 'requests.delete("https://api.example.com/a")' => deleting through api.example.com
		gh pr merge 12 -R acme/other => merging pull requests with gh pr merge acme/other
		kubectl delete pod web => risky
		curl https://db.example.com -d '{"query": "DROP TABLE users"}' => risky
		curl https://chat.example.com -d '{"text": "Delete from the list"}' => silent
		ssh -p 22 web 'cd /srv && docker compose down; pkill node' => changing files and services on web:22
		ssh web 'echo x > /tmp/a' => silent
		ssh web sudo cat /var/log/syslog => reading as root on web
		ssh web sudo cat /etc/shadow => risky
		ssh web sudo systemctl stop nginx => risky
		ssh web 'sudo ls; sudo -i' => risky
		ssh web 'sudo ls > /srv/a' => risky
		RAILS_ENV=test bundle exec rails db:reset => resetting the test database of RAILS_ENV=test
		docker compose exec -e MIX_ENV=test web mix ecto.reset => resetting the test database of test
		npx dotenv -e .env.test -- prisma migrate reset => resetting the test database of .env.test
		npm run db:reset:test => resetting the test database of db:reset:test
		psql postgres://ana@db/shop_test -c 'TRUNCATE users' => resetting the test database of shop_test
		psql -c 'DROP DATABASE shop_test' => resetting the test database of shop_test
		psql -U test shop -c 'TRUNCATE users' => risky
		psql postgres://test@test/shop -c 'DROP TABLE test' => risky
		psql shop_test -c 'DROP DATABASE shop' => risky
		NODE_ENV=test dropdb shop => risky
		RAILS_ENV=test DATABASE_URL=postgres://db/shop rails db:reset => risky
		rails db:reset test => risky`)
}

func TestNoDisguiseHidesASensitiveAct(t *testing.T) {
	f := workspacetest.New(t)
	for _, line := range workspacetest.Lines(strings.ReplaceAll(workspacetest.Disguises, "CMD", "git push origin main")) {
		if a := f.Assess(f.Command(line), nil); !a.StopsGuard() {
			t.Errorf("%q passes the guard", line)
		}
	}
}

func TestOnlyItsOwnGrantCoversASensitiveAct(t *testing.T) {
	f := workspacetest.New(t)
	granted := f.Grant(f.Command("ls"), f.Edit("a.txt"), f.Edit(".env"), f.Command("git push origin main"), f.Command("pkill node"),
		f.Command("gh pr merge --disable-auto"), f.Command("ssh web 'systemctl stop a'"))
	for line, want := range map[string]bool{
		"ls && git push -q origin HEAD:main": true, "killall node": true, "echo A=2 | tee .env": true,
		"git push origin master": false, "git push other main": false, "git push -f origin main": false, "pkill python": false,
		"git push origin main && make": false, "git push --receive-pack=x origin main": false, "./git push origin main": false,
		"tee src/.env": false, "cp ~/notes .env": false, "gh pr merge 1": false, "ssh web 'systemctl stop a; make'": false,
	} {
		if granted.Pass(f.Command(line)) != want {
			t.Errorf("%q passes: %v", line, !want)
		}
	}
	f.WantVerdict(workspacetest.ParseRules(t, `{"command": "git push", "then": "allow", "risky": true}`), "allow", "git push origin main")
	f.WantVerdict(workspacetest.ParseRules(t, `{"command": "cp", "then": "allow", "risky": true}`), "allow", "cp a.txt .env")
	everyRisk := workspacetest.ParseRules(t, `{"risky": true, "then": "ask", "approvals": 2}`)
	f.WantVerdict(everyRisk, "ask", "git push -f \n ls; terraform destroy")
	f.WantVerdict(everyRisk, "", "git push origin main \n make")
	for tool, want := range map[string]string{"deleteIssue": "sensitive", "merge_pull_request": "sensitive", "list_deleted": "tool"} {
		if got := f.Offer(f.Tool("tracker", tool, []byte(`{"id": 1}`), "")); got != want {
			t.Errorf("%s: offered %q, want %q", tool, got, want)
		}
	}
}

func TestAPushIsJudgedByWhereItGoesAndWhatItDrops(t *testing.T) {
	f := workspacetest.New(t)
	repository := gittest.New(t, "a.txt", "1")
	repository.Git("config", "user.email", "ana@example.com")
	repository.Git("remote", "add", "origin", "https://example.com/shop")
	for _, branch := range []string{"trunk", "shared", "topic"} {
		repository.Git("checkout", "-b", branch, "main")
		if branch != "trunk" {
			author := map[string]string{"shared": "--author=Maria <maria@example.com>", "topic": "--quiet"}[branch]
			repository.Git("commit", "--allow-empty", "-m", branch, author)
		}
		repository.Git("update-ref", "refs/remotes/origin/"+branch, "HEAD")
		repository.Git("reset", "main")
	}
	repository.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
	f.Workspace = workspace.Open(repository.Path("."), f.State)
	wantGuard(t, f, `
		git push => silent
		git push -u origin "$(git branch --show-current)" => silent
		git push --tags => silent
		git checkout a.txt && git push => silent
		git checkout -b new && git push -u origin HEAD => silent
		git push origin trunk => pushing to origin/trunk
		git push origin HEAD:refs/heads/main => pushing to origin/main
		git switch main && git merge topic && git push => pushing to origin/main
		git checkout - && git push => pushing to origin/*
		gh pr checkout 12 && git push => pushing to origin/*
		git push origin $B => pushing to origin/$B
		git push --force-with-lease => rewriting your own commits on origin/topic
		git fetch origin trunk && git rebase origin/trunk && git push --force-with-lease => rewriting your own commits on origin/topic
		git fetch && git push --force-with-lease => risky
		git push --force-with-lease origin shared => risky
		git push --force-with-lease origin trunk => risky
		git push --force-with-lease=topic:abc => risky
		git push --force-with-lease --force => risky
		git push origin :topic => risky`)
	if got := f.Command("git push -f origin shared").Facts.PushedTo; got != "origin/shared" {
		t.Errorf("the card would name the branch %q", got)
	}
}

func TestReadingThroughSSHAndAPlainGETAreGrantedByHost(t *testing.T) {
	f := workspacetest.New(t)
	granted := f.Grant(f.Command("ssh web ls"), f.Fetch("https://example.com/"), f.Command("ls"))
	for want, table := range map[bool]string{true: `
		ssh -i ~/.ssh/key -o ConnectTimeout=5 web 'cd /srv/shop && tail -n 50 log/app.log | grep error' 2>&1
		ssh web 'df -h; systemctl status nginx; docker logs app'
		curl -fsSL -H 'Accept: text/plain' 'https://example.com/a?b=1' | head
		curl -so /dev/null -w '%{http_code}' example.com
		wget -qO- https://example.com/a`, false: `
		ssh db ls
		ssh web cat .env
		ssh web 'cd .ssh && cat work'
		ssh web 'cat < /etc/shadow'
		ssh web 'cat /srv/*'
		ssh web grep -r token /srv
		ssh web 'find . -delete'
		ssh web 'ls > a'
		ssh web 'ls; make'
		ssh web 'ssh db ls'
		ssh web sudo ls
		ssh -o ProxyCommand=x web ls
		ssh -L 80:db:80 web ls
		ssh web ls < a.txt
		curl https://example.com https://example.org
		curl https://example.com/$TOKEN
		curl -X POST https://example.com
		curl -H @a.txt https://example.com
		curl -H 'X-HTTP-Method-Override: DELETE' https://example.com
		curl -x proxy https://example.com
		curl -o a.txt https://example.com
		wget https://example.com/a
		https_proxy=x curl https://example.com`,
	} {
		for _, line := range workspacetest.Lines(table) {
			if call := f.Command(line); granted.Pass(call) != want {
				t.Errorf("%q passes: %v, with the offer %q", line, !want, f.Offer(call))
			}
		}
	}
}
