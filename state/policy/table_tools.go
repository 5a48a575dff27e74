package policy

// tools are programs that are granted by name, and whose subcommands or options the Judge must know.
// Most programs need no row: an unlisted one is granted with its first word, and is risky if that is "deploy" or the like.
var tools = []program{
	// Test runners, linters and compilers.
	{kind: standalone, names: "pytest py.test unittest", syntax: syntax{text: "-k -m"}},
	{kind: standalone, names: "jest mocha ava rspec phpunit pest ctest bats", syntax: syntax{text: "-t -g --grep -e --filter --testNamePattern"}},
	{
		kind: standalone, names: "tsc vue-tsc eslint prettier stylelint oxlint markdownlint mypy pyright basedpyright black isort flake8 pylint bandit " +
			"py_compile compileall json.tool venv rubocop standardrb brakeman gofmt goimports gofumpt staticcheck rustfmt shellcheck shfmt " +
			"yamllint actionlint hadolint swiftlint ktlint clang-format clang-tidy javac cloc tokei ps pgrep lsof ss netstat free uptime mktemp mkdir",
	},
	{kind: standalone, names: "gcc g++ cc c++ clang clang++ rustc", syntax: syntax{oneDash: true, valued: "-o"}, output: "-o", unsafe: "-B -specs"},

	// Task runners.
	{
		kind: tasks, names: "make gmake ninja", syntax: syntax{valued: "-C --directory -f --file -I"},
		unsafe: "-f --file --makefile -E -e --environment-overrides",
	},
	{
		kind: tasks, names: "just task rake mage invoke", releases: true,
		unsafe: "-f --justfile --rakefile --taskfile -t -e -E -p -r -c --set",
	},
	{
		kind: tasks, names: "mvn mvnw", releases: true, unsafe: "-s --settings",
		syntax: syntax{oneDash: true, text: "-pl --projects -P -T -rf", valued: "-f --file -s --settings"},
	},
	{kind: tasks, names: "gradle gradlew", syntax: syntax{text: "--tests -x -P -D --console", valued: "-p"}, unsafe: "-I --init-script -b --build-file"},
	{kind: tasks, names: "sbt lein setup.py"},

	// Languages and their package managers.
	{
		kind: subcommands, names: "go", groups: "run mod tool work", unsafe: "-overlay -vettool -ldflags -gcflags -compiler",
		syntax: syntax{oneDash: true, valued: "-C -o", text: "-run -bench -skip -tags"}, output: "-o",
	},
	{kind: subcommands, names: "cargo", syntax: syntax{text: "-p --package --features --bin --test --example"}, groups: "nextest insta xtask make", unsafe: "--config -Z"},
	{
		kind: subcommands, names: "npm pnpm yarn bun", groups: "run run-script workspace workspaces create init config cache", namedGroups: "workspace",
		mayRunOthers: true, releases: true,
		syntax: syntax{valued: "--prefix -C --dir --cwd", text: "--workspace --filter -F -t --grep"}, unsafe: "-g --location -e -p --print --registry --userconfig",
	},
	// This row only makes the programs known as arguments, as in "yarn prisma".
	{kind: unlisted, names: "prisma drizzle-kit knex sequelize sequelize-cli typeorm serverless sls sst"},
	{kind: subcommands, names: "deno", groups: "run task"},
	{kind: subcommands, names: "vitest playwright cypress golangci-lint ruff biome pre-commit tox nox", syntax: syntax{text: "-t -g --grep -e"}},
	{kind: subcommands, names: "turbo nx lerna", groups: "run", releases: true, syntax: syntax{text: "--filter -F --projects --exclude"}},
	{kind: subcommands, names: "pip uv", groups: "pip tool python", syntax: syntax{valued: "--directory --project"}, unsafe: "--index-url -i --extra-index-url --system --user --break-system-packages"},
	{kind: subcommands, names: "mix", groups: "run do", harmless: "assets.deploy", unsafe: "-e"},
	{kind: subcommands, names: "rails", groups: "generate g", harmless: "destroy"},
	{kind: subcommands, names: "artisan", harmless: "vendor:publish"},
	{kind: subcommands, names: "dotnet", syntax: syntax{text: "--filter"}, groups: "ef database migrations tool nuget new", harmless: "publish"},
	{kind: subcommands, names: "swift flutter dart zig stack cabal gem composer bazel", groups: "pub package"},

	// Services and infrastructure.
	{
		kind: subcommands, names: "gh glab", depth: 2,
		syntax: syntax{text: "-R --repo -t --title -b --body -q --jq --json -X --method -m --message --search --notes"},
	},
	{
		kind: subcommands, names: "docker podman nerdctl docker-compose", mayRunOthers: true,
		groups: "compose container image volume network system buildx builder stack service swarm context manifest",
		syntax: syntax{valued: "-f --file --env-file", text: "-H --host --context -p --project-name --profile --format --filter"}, unsafe: "-H --host --context",
	},
	{
		kind: subcommands, names: "kubectl oc", groups: "rollout config set auth", mayRunOthers: true,
		syntax: syntax{text: "-n --namespace --context -o -l -c", valued: "-f --kubeconfig"},
	},
	{kind: subcommands, names: "helm", groups: "repo dependency plugin", harmless: "deploy", syntax: syntax{text: "-n --namespace --kube-context"}},
	{kind: subcommands, names: "terraform tofu terragrunt", groups: "state workspace run-all run", syntax: syntax{oneDash: true}},
	{kind: subcommands, names: "aws", depth: 2, cloud: true, harmless: "deploy publish", syntax: syntax{text: "--profile --region --output --query --endpoint-url"}},
	{kind: subcommands, names: "gcloud az", depth: 6, cloud: true, syntax: syntax{text: "--project --account --subscription --format -g -n --name -o --query"}},
	{kind: subcommands, names: "gsutil bq", cloud: true},
	{kind: subcommands, names: "doctl hcloud linode-cli eksctl fly flyctl heroku railway vercel netlify firebase wrangler supabase pulumi rclone s3cmd", depth: 3, cloud: true},
	{kind: subcommands, names: "oci openstack ibmcloud scw vultr-cli civo", depth: 4, cloud: true},
	{kind: subcommands, names: "s5cmd azcopy", cloud: true},
	{kind: subcommands, names: "consul", groups: "kv", syntax: syntax{oneDash: true}},
	{kind: subcommands, names: "proceed-mcp", syntax: syntax{valued: "--state-dir"}, groups: "grants rules service", mayRunOthers: true, harmless: "deploy publish"},

	// What acts on the machine, or does whatever its input says.
	{kind: standalone, names: "kill pkill killall taskkill printenv open xdg-open patch apply_patch tar zip 7z gzip gunzip crontab at", open: true},
	{kind: standalone, names: "unzip", open: true, syntax: syntax{valued: "-d"}, output: "-d"},
	{kind: standalone, names: "iptables ip6tables nft ufw", open: true},
	{kind: standalone, names: "yq", open: true, inPlace: "-i"},
	{kind: standalone, names: "iex invoke-expression less more man irb ipython jshell expect gdb lldb sftp ftp", open: true},
	{kind: standalone, names: "tmux screen nsenter unshare systemd-run start-process wsl claude codex gemini opencode copilot", open: true, mayRunOthers: true},
	{kind: subcommands, names: "apt apt-get dnf yum pacman apk brew snap winget choco systemctl launchctl schtasks service diskutil ansible ansible-playbook", open: true},
	{kind: standalone, names: "mkfs mkswap wipefs fdisk sfdisk parted shutdown reboot halt poweroff format-volume stop-computer restart-computer", risk: harmsSystem},
	{kind: standalone, names: "blkdiscard lvremove vgremove pvremove userdel deluser", risk: harmsSystem},
	{kind: standalone, names: "dropdb dropuser", risk: dropsData},
	{kind: standalone, names: "semantic-release release-it np gh-pages surge", risk: publishes},
}

const (
	// After one of the readOnlyVerbs, further words only name what is looked at: "kubectl get deploy" deploys nothing.
	readOnlyVerbs = "get get-* list list-* ls show describe describe-* view search help info log logs status diff explain top history " +
		"test tests spec check lint validate verify build compile install add uninstall why dry plan preview docs fmt kustomize"
	// inspectingWords at either end of a task's name make it harmless, as in "test:deploy".
	inspectingWords    = "get list show test tests spec check lint validate verify dry plan preview status log logs"
	cloudReadOnlyVerbs = "get get-* list list-* ls show describe describe-* read help"
	sqlVerbs           = "query execute sql shell dbshell psql start-query-execution execute-statement"
	// deletingVerbs make a subcommand open-ended, as rm is.
	deletingVerbs = "delete delete-* purge wipe drop terminate"
	// storedResources are what any unlisted program destroys by deleting one, as in "influx bucket delete".
	storedResources = "cluster|clusters|server|servers|instance|instances|vm|database|databases|db|table|tables|bucket|buckets|" +
		"volume|volumes|subvolume|pool|backup|backups|topic|topics|stream|repo"
	// grantedApartVerbs are named in a grant even when they follow the subcommand.
	grantedApartVerbs = "delete destroy terminate drop remove rm reset purge prune wipe flush truncate push apply publish deploy down downgrade rollback fresh"
	destroyingVerbs   = "delete terminate purge rm rb remove deregister"
	// runningOptions are option names, without their dashes, that make any tool open-ended.
	runningOptions = "exec *-exec exec-* toolexec execute* eval *command cmd *-cmd shell *-shell *wrapper runner require import loader " +
		"*plugin preload node-options global privileged"
	// outputOptions name a file that most tools write, and fixingOptions make them write their operands.
	outputOptions = "-o -out -keyout --out --output --outfile --out-file --output-file"
	fixingOptions = "--write --fix --in-place --inplace"
	// quietOptions take no value in any tool.
	quietOptions = "-q --quiet -s --silent -v --verbose -r --recursive --offline --locked --frozen"
	// commonWords are programs whose names are also everyday subcommands.
	commonWords = "install open task service script time command watch exec patch at make go http https more less man free stack trash del env"
	// fileExtensions tell a file from a subcommand such as "ecto.migrate".
	fileExtensions = ".py .js .mjs .cjs .ts .tsx .jsx .json .yaml .yml .toml .md .txt .rb .go .rs .java .kt .cs .c .h .cpp .php .sh .sql .html .css .csv .xml .log .ex .exs"
	// ourHarmlessCommands are this program's commands that change nothing about who approves what.
	ourHarmlessCommands = "/ ask/* notify/* status/* history/* doctor/* rules/* people/ grants/ grants/list/ service/status/ service/logs/ completion/* demo/ help/* version/"
)
