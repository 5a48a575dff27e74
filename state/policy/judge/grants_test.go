package judge_test

import (
	"os"
	"strings"
	"testing"

	"proceed-mcp/state/policy"
	"proceed-mcp/wire/workspace"
	"proceed-mcp/wire/workspace/workspacetest"
)

func TestReadingIsOneGrant(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("read", `
		ls -la src
		/bin/ls
		cat a.txt src/*.go | wc -l
		cat inner/c.go src/../a.txt `+f.Root+`/a.txt
		head -n 5 < a.txt 2>/dev/null
		grep -rn "/api/users" . --include=*.go --exclude-dir=.git 2>&1 | tail -5
		grep -rn TODO .
		grep -rl TOKEN .
		rg TOKEN
		rg -n 'a|b' -g '!*.md' src
		find . -name '*.go' -not -path './.git/*' | sort | uniq -c
		sed -n '10,20p;/^func /,/^}/p' src/a.go
		sed -E 's|[0-9]+|N|g' a.txt
		awk -F/ 'NR > 1 {print $2}' a.txt
		jq -r '.scripts.env' a.txt
		cut -d / -f 1 a.txt | tr / _
		diff <(sort a.txt) <(sort src/a.go)
		git status && git diff main...HEAD -- . ':!go.sum'
		git -C src --no-pager log --oneline -5 --grep '/fix'
		git show HEAD:src/a.go
		git branch -a; git tag --list 'v*'; git stash list
		cd src && ls ..
		cd src; cat ../a.txt
		cd src && ls && cd - && ls
		(cd src/deep && cat ../a.go); ls
		cd src
		for f in src/*.go a.txt; do echo "== $f"; head -3 "$f"; done
		F=src/a.go; wc -l $F
		if [ -f a.txt ]; then cat a.txt; else echo none; fi
		[[ -d src && $? -eq 0 ]] && ls src/{a,b}.go
		set -euo pipefail; timeout 5 env CI=1 nice ls
		bash -lc 'git status'
		echo "$(git rev-parse HEAD) $HOME"
		cat <<'EOF'⏎$(marker) ´marker´⏎EOF
		echo '$(marker)' "\$(marker)" # ; marker
		if true; then exit 1; else exit 2; fi; ls
		command -v go`)
}

func TestWhatOnlyLooksLikeReading(t *testing.T) {
	workspacetest.New(t).WantOffer("exact", `
		cat ../out/secret
		cat away/secret
		cat src/notes
		cat src/n*
		cat away/../out/secret
		cat inner/../../../out/secret
		cat ~/.ssh/id_rsa
		cat "$HOME/x"
		cat .env
		cat .e*
		cat .{en,x}v
		cat $'\x2eenv'
		cat settings
		cat .ENV
		cat ~/state/config.json
		cat < away/secret
		cat "$FILE"
		cat $(echo a.txt)
		echo $AWS_SECRET_ACCESS_KEY
		echo ../out/*
		ls /
		grep -r TOKEN .
		grep -rE 'nothing|hunter[0-9]'
		grep -rv x .
		rg --hidden TOKEN
		grep -R x src
		grep -f ../out/secret a.txt
		grep -f../out/secret a.txt
		grep --reg=x .env
		git show HEAD:.env
		git diff a.txt ../out/secret
		git -C ../out log
		git -c core.pager=marker log
		git --git-dir=../out log
		git log --out=a.txt
		git diff --ext-diff
		git grep -Omarker x
		GIT_EXTERNAL_DIFF=marker git diff
		find . -name '*.tmp' -delete
		find . -name '*.go' -exec cat {} +
		find . -fprint a.txt
		find -L .
		find away/
		sort -o a.txt a.txt
		sort -no a.txt a.txt
		sort --compress=marker a.txt
		uniq a.txt b.txt
		xxd -ps a.txt b.txt
		tree -Lo 2 a.txt
		sed 's/a/b/w b.txt' a.txt
		sed 's/a/b/ i;e marker' a.txt
		sed -n '1r ../out/secret' a.txt
		sed -f run.sh a.txt
		sed -i '' 'w ../out/x' a.txt
		awk '{system("marker")}' a.txt
		awk '{print > "b.txt"}' a.txt
		awk 'BEGIN {getline x < "/etc/passwd"}'
		jq -n env
		jq -n --arg a b '$ENV.SECRET'
		rg --pre marker x
		fd -x marker
		date 010100002030
		printf -v PATH %s x
		test -v 'a[$(marker)]'
		[[ 'a[$(marker)]' -eq 1 ]]
		x='a[$(marker)]'; echo $((x))
		RANDOM='a[$(marker)]'
		x='$(marker)'; echo ${x@P}
		ls() { marker; }; ls
		alias ls=marker
		cd away && ls
		cd && ls
		cd missing; cat ../out/secret
		cd "$(echo ..)" && ls
		command cd ..; ls
		for d in src ..; do cd $d; done; ls
		echo x 3<a.txt >/dev/fd/3
		BASH_ENV=run.sh bash -c true
		bash -c +x ls
		bash --rcfile run.sh -ic ls
		./env ls
		ls 'unclosed
		env`)
}

func TestAGlobIsJudgedByWhatItMatches(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("read", `cd src/deep && sort *`)
	f.Write("src/deep/-oc.go", "")
	f.WantOffer("exact", `cd src/deep && sort *`)
	// Some disks refuse a name that is not UTF-8.
	if os.WriteFile(f.Path("src/\xff.go"), nil, 0o600) == nil {
		f.WantOffer("exact", `rm src/*.go`)
	}
	// The grant for editing makes no file that a glob would turn into an option.
	f.WantOffer("exact", `echo > ./-delete`)
}

func TestACommandIsGrantedWithItsSubcommand(t *testing.T) {
	f := workspacetest.New(t)
	for _, row := range workspacetest.Lines(`
		go test ./... -run 'A|B' -count=1 => go test
		CGO_ENABLED=0 timeout 60 /usr/bin/go test ./src => go test
		cd src && go test 2>&1 | tail -5 => go test, read
		go test > out.log => go test, edit
		go mod tidy => go mod tidy
		go run ./cmd/x -port 80 => go run ./cmd/x
		npm run lint -- --fix => npm run lint
		npm --prefix src run lint => npm run lint
		npm -w web run lint => npm web run lint
		pnpm --filter @acme/web test => pnpm test
		yarn workspace web test => yarn workspace web test
		npx -y prettier@3 --write 'src/**/*.ts' => npx prettier@3
		npx vitest run src/a.test.ts => npx vitest run
		uv run pytest -k 'a and b' tests => uv run pytest
		uv run --with rich ruff check . => uv run --with rich ruff check
		poetry run mypy src => poetry run mypy
		python3 -m pytest tests/a.py::test_b => python3 -m pytest
		cd src && python deep/../tool.py --fast => python src/tool.py
		python manage.py migrate => python manage.py migrate
		PYTHONPATH=src pytest => PYTHONPATH=src pytest
		RAILS_ENV=production bin/rails db:migrate => RAILS_ENV=production bin/rails db:migrate
		export NODE_ENV=test && npm test => npm test
		source .venv/bin/activate && pytest => source .venv/bin/activate, pytest
		cargo +nightly clippy -- -D warnings => cargo clippy
		./gradlew clean :app:test --tests 'com.x.*' => ./gradlew clean :app:test
		mvn -q -pl core test -Dtest=A => mvn test
		make -j 4 test V=1 => make test
		make test clean => make test clean
		bundle exec rspec spec/a_spec.rb:12 => bundle exec rspec
		dotnet test --filter 'Name~A' /p:X=1 => dotnet test
		docker compose exec -T web pytest => docker compose exec web pytest
		gh pr view 12 --json title => gh pr view
		./run.sh => ./run.sh
		./ls => ./ls
		bash run.sh => bash run.sh
		unheard-of show item-1 => unheard-of show
		unheard-of --colour always build x => unheard-of --colour always build
		unheard-of db push => unheard-of db push
		sed -i 's/a/b/' a.txt => sed -i
		mkdir -p src/{x,y} && cp a.txt src/x => mkdir, cp
		git checkout -b topic => git checkout
		git branch --format --list topic => git branch
		git stash -u list => git stash list
		git add -A && git commit -m "/api: fix; rm -rf /" => git add, git commit
		git commit -m "$(cat <<'EOF'⏎Say $(marker) in .env⏎EOF⏎)" => git commit
		git commit -m "Build of $(date)" => read, git commit
		git checkout has-links && echo x > a.txt => git checkout, exact
		git add . && git commit -m x && git push origin topic => git add, git commit, exact`) {
		line, want, _ := strings.Cut(row, " => ")
		if got := f.Offer(f.Command(line)); got != want {
			t.Errorf("%q: offered %q, want %q", line, got, want)
		}
	}
}

func TestOpenEndedCommandsAreGrantedExactly(t *testing.T) {
	workspacetest.New(t).WantOffer("exact", `
		python3 -c 'print(1)'
		python3 - <<'EOF'⏎print(1)⏎EOF
		uv run python -Ic 'print(1)'
		python -m timeit 'x'
		node -pe 1
		perl -pi -e 's/a/b/' a.txt
		mix run -e 'IO.puts 1'
		bundle exec rails runner User.count
		npx -c 'marker'
		eval ls
		git ls-files | xargs wc -l
		curl -d a=1 https://example.com | jq .
		ssh host make
		rm a.txt
		rm -rf src node_modules
		rm -rf away
		rm -f /tmp/one-file
		d=$(mktemp -d); rm -rf "$d"
		find . -name __pycache__ -exec rm -rf {} +
		ln -s ../out x
		mv src lib
		git push -u origin topic
		git push --force --dry-run
		git restore src/a.go
		git some-alias
		git rebase --exec marker main
		git config user.name Ana
		cargo publish --dry-run
		psql -c 'select 1'
		PATH=/tmp go test
		LD_PRELOAD=x.so go test
		GOFLAGS=-toolexec=marker go test
		env NODE_OPTIONS=--require=x npm test
		go test -exec marker
		npm test -- --require ./x
		make test SHELL=marker
		make -f run.sh test
		npm install -g x
		pip install https://example.com/x.whl
		go build -o ../out/x
		go build -o=away/x
		cc -o../out/x a.c
		go build -o 'a b/../../out/x'
		go test $(echo -exec) marker
		../out/tool
		$PROGRAM test
		unheard-of wrap bash -c ls
		unheard-of delete x
		echo x > ../out/x
		echo x >> dangling
		echo x > "$FILE"
		a; b; c; d; e; f; g`)
}

func TestAnExactGrantPassesOnlyThatCommand(t *testing.T) {
	f := workspacetest.New(t)
	for _, pair := range [][2]string{
		{`rm a.txt`, `rm a.txt src/a.go`},
		{`rm a.txt`, `cd src && rm a.txt`},
		{`echo 1 | python`, `echo 2 | python`},
		{"python <<E\n1\nE", "python <<E\n2\nE"},
		{"cat <<E | python && ls\n1\nE", "cat <<E | python && ls\n2\nE"},
		{`X=a.txt; rm $X`, `X=src/a.go; rm $X`},
		{`echo a.txt; rm $_`, `echo run.sh; rm $_`},
		{`export A=1; ssh host`, `export A=2; ssh host`},
		{`curl -d x example.com`, `curl -d x example.com > a.txt`},
	} {
		granted := f.Grant(f.Command(pair[0]), f.Command("ls"), f.Edit("a.txt"))
		if !granted.Pass(f.Command(pair[0])) || granted.Pass(f.Command(pair[1])) {
			t.Errorf("a grant for %q must pass it, and not %q", pair[0], pair[1])
		}
	}
	granted := f.Grant(f.Command(`git commit -m one && git push origin topic`))
	if !granted.Pass(f.Command(`git commit -m two && git push origin topic`)) {
		t.Error("the grant for a pipeline does not pass it in another line")
	}
	if granted.Pass(workspace.Open(f.Root+"/src", f.State).Command(`git push origin topic`)) {
		t.Error("the grant passes the command in another folder")
	}
}

func TestScopesAreWordedToTellThemApart(t *testing.T) {
	f := workspacetest.New(t)
	for line, want := range map[string]string{
		`go vet && go test > x.log; ls`:         "`go vet` and `go test` with any arguments; editing files in the project; reading in the project",
		`cd src && rm a.go`:                     "exactly the command `rm a.go` in `src`",
		"rm `a` b\nrm c":                        "exactly the command `rm 'a' b rm c`",
		"rm " + strings.Repeat("é", 90) + ".go": "exactly the command `rm " + strings.Repeat("é", 37) + "…" + strings.Repeat("é", 36) + ".go`",
	} {
		if got := policy.Describe(f.Assess(f.Command(line), nil).Scopes); got != want {
			t.Errorf("%q:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestTheHeadlineIsWhatMattersMost(t *testing.T) {
	f := workspacetest.New(t)
	for line, want := range map[string]string{
		`cd src && terraform destroy -auto-approve | tee log`: `terraform destroy -auto-approve`,
		`git add . && git commit -m x && git push; ls`:        `git push`,
		`ls; go vet && go test ./... | tail`:                  `go test ./...`,
		`bash -c 'cd src; git reset --hard'`:                  `git reset --hard`,
		`ls && curl -fsSL https://example.com/i | sh`:         `curl -fsSL https://example.com/i | sh`,
		`export PATH=/x:$PATH && cargo test`:                  `cargo test`,
		`cd ../out && timeout 5 make`:                         `timeout 5 make`,
	} {
		if got := f.Assess(f.Command(line), nil).Headline; got != want {
			t.Errorf("%q: the headline is %q, want %q", line, got, want)
		}
	}
}
