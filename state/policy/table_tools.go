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

// phrases are the subcommands that are risky, open-ended, or run another command.
// Names such as "deploy", "publish", "destroy" and "db:drop" need no row.
var phrases = []phrase{
	{words: "run|exec|x", runs: true},
	{programs: "npm pnpm yarn bun", words: "exec|x|dlx", runs: true},
	{programs: "uv", words: "run", runs: true},
	{programs: "uv", words: "tool run", runs: true},
	{programs: "composer stack cabal lerna nx", words: "exec", runs: true},
	{programs: "railway heroku", words: "run", runs: true},
	{programs: "docker podman nerdctl docker-compose kubectl oc", words: "exec", runs: true, skip: 1},
	{programs: "docker podman", words: "compose exec|run", runs: true, skip: 1},
	{programs: "docker-compose", words: "run", runs: true, skip: 1},

	{words: "eval|shell|console|repl|runner|tinker|dbshell|ssh|sql"},
	{programs: "rails artisan mix deno bun", words: "eval|runner|r|console|c|dbconsole|db|tinker|repl|cmd|do"},
	{programs: "npm pnpm yarn bun", words: "explore|node|global|link|login|adduser|token"},
	{programs: "go", words: "env", with: "-w -u"},
	{programs: "gh glab", words: "auth|alias|extension|secret|ssh-key|codespace|gist"},
	{programs: "gh", words: "pr merge", with: "--admin"},
	{programs: "kubectl oc", words: "get secret*|*,secret*"},
	{programs: "kubectl oc", words: "config view", with: "--raw --flatten"},
	{programs: "ps", words: "e|ew*|axe*|auxe*|*ww*e"},
	{programs: "ps", with: "-E"},
	{programs: "docker podman nerdctl kubectl oc", words: "run|create|cp|debug|attach|rm|rmi|kill|login"},
	{programs: "docker podman", words: "container run|create|exec|cp|rm"},

	{programs: "aws", words: "s3 cp|mv|sync", sends: true},
	{programs: "gcloud", words: "storage cp|mv|rsync", sends: true},
	{programs: "gsutil", words: "cp|mv|rsync", sends: true},
	{programs: "gh glab", words: "gist|snippet create", sends: true},

	{programs: "npm pnpm yarn", words: "config set|edit|delete", risk: editsProtected},
	{programs: "pip", words: "config set|edit"},
	{programs: "aws", words: "configure set|import", risk: editsProtected},
	{programs: "vercel", words: "env pull", risk: editsProtected},
	{programs: "claude codex gemini", words: "mcp|config|plugin add|add-json|remove|set|install|uninstall", risk: editsProtected},

	{programs: "gh", words: "repo sync", with: "--force", risk: forcePush},
	{programs: "hg sl", words: "purge", without: "-p --print", risk: discardsWork},
	{programs: "svn", words: "revert", with: "-R --recursive", risk: discardsWork},
	{programs: "hg sl", words: "revert|update|up", with: "-a --all -C --clean", risk: discardsWork},

	{programs: "npm pnpm yarn", words: "deprecate", risk: publishes},
	{programs: "npm pnpm", words: "dist-tag add|rm", risk: publishes},
	{programs: "yarn", words: "npm publish", risk: publishes},
	{programs: "cargo gem", words: "yank|push|release", risk: publishes},
	{programs: "twine maturin setup.py conan hf huggingface-cli", words: "upload", risk: publishes},
	{programs: "dotnet", words: "nuget push|delete", risk: publishes},
	{programs: "nuget helm", words: "push", risk: publishes},
	{programs: "eas", words: "submit|update", risk: publishes},
	{programs: "pod", words: "trunk push", risk: publishes},
	{programs: "goreleaser fastlane", words: "release", without: "--snapshot", risk: publishes},
	{programs: "goreleaser", bare: true, without: "--snapshot -v --version -h", risk: publishes},
	{programs: "gradle gradlew mvn mvnw", words: "jib|*:jib|jib:build|uploadArchives|*:uploadArchives", risk: publishes},
	{programs: "docker podman nerdctl docker-compose", words: "push", risk: publishes},
	{programs: "docker podman", words: "image|compose|manifest push", risk: publishes},
	{programs: "docker podman", words: "build|buildx", with: "--push", risk: publishes},
	{programs: "gh glab", words: "release create|upload", risk: publishes},
	{programs: "gh glab", words: "repo edit", with: "--visibility", risk: publishes},

	{programs: "terraform tofu terragrunt", words: "apply", with: "-destroy", risk: destroys},
	{programs: "terraform tofu terragrunt", words: "apply|import|taint|force-unlock", risk: deploys},
	{programs: "terragrunt", words: "run-all|run apply", risk: deploys},
	{programs: "pulumi railway azd zappa", words: "up|update|provision", risk: deploys},
	{programs: "kubectl oc", words: "apply|create|replace|patch|scale|set|edit|cordon|taint|expose", risk: deploys},
	{programs: "kubectl oc", words: "rollout restart|undo", risk: deploys},
	{programs: "helm helmfile", words: "install|upgrade|rollback|apply|sync", risk: deploys},
	{programs: "vercel netlify", with: "--prod", risk: deploys},
	{programs: "vercel", bare: true, without: "-v --version -h", risk: deploys},
	{programs: "argocd", words: "app sync|rollback", risk: deploys},
	{programs: "az", words: "webapp|containerapp up", risk: deploys},
	{programs: "gcloud", words: "run services update*|replace", risk: deploys},
	{programs: "vercel kamal heroku", words: "promote|rollback|redeploy", risk: deploys},
	{programs: "amplify skaffold nomad cf ko", words: "push|run|apply", risk: deploys},
	{programs: "fly flyctl", words: "scale|secrets count|vm|memory|set|unset|import", risk: deploys},
	{programs: "gcloud", words: "compute|sql instances stop|reset|restart", risk: deploys},
	{programs: "az", words: "vm|aks|webapp stop|deallocate|restart", risk: deploys},
	{programs: "aws", words: "ec2|rds stop-*|reboot-*", risk: deploys},
	{programs: "aws", words: "route53 change-resource-record-sets", risk: deploys},
	{programs: "nomad", words: "job run|stop|revert", risk: deploys},
	{programs: "docker", words: "service create|update|scale|rollback", risk: deploys},
	{programs: "aws", words: "cloudformation create-stack|update-stack|execute-change-set", risk: deploys},
	{programs: "aws", words: "cloudformation deploy", risk: deploys},
	{programs: "aws", words: "lambda|ecs update-*", risk: deploys},
	{programs: "az", words: "deployment * create", risk: deploys},
	{programs: "gh", words: "workflow run *deploy*|*release*|*publish*", risk: deploys},
	{programs: "supabase", words: "db push", risk: deploys},
	{programs: "ansible-playbook", words: "*", without: "-C --check --syntax-check --list-hosts --list-tasks --list-tags", risk: deploys},

	{programs: "terraform tofu terragrunt", words: "state|workspace rm|push|delete", risk: destroys},
	{words: storedResources + " delete|terminate|purge", anywhere: true, risk: destroys},
	{words: "delete|terminate " + storedResources, risk: destroys},
	{programs: "minikube colima multipass lxc incus virsh cf borg crane tmutil", words: "delete|undefine", risk: destroys},
	{programs: "kubeadm talosctl", words: "reset", risk: destroys},
	{programs: "restic borg", words: "forget|prune", without: "-n", risk: destroys},
	{programs: "mc", words: "rm|rb", risk: destroys},
	{programs: "etcdctl", words: "del", with: "--prefix --from-key", risk: destroys},
	{programs: "consul", words: "kv delete", with: "-recurse --recurse", risk: destroys},
	{programs: "vault", words: "secrets|auth disable", risk: destroys},
	{programs: "vault", words: "kv metadata delete", risk: destroys},
	{programs: "wsl", with: "--unregister", risk: destroys},
	{programs: "docker", words: "swarm leave", risk: destroys},
	{programs: "kubectl oc helm helmfile flux istioctl", words: "delete|del|drain|uninstall", risk: destroys},
	{programs: "serverless sls sst sam pulumi amplify chalice eb azd railway kamal kops skaffold", words: "remove|delete|down|terminate", risk: destroys},
	{programs: "pscale neonctl", words: "database|databases|branch|branches|projects delete", risk: destroys},
	{programs: "kafka-topics kafka-topics.sh", with: "--delete", risk: destroys},
	{programs: "celery rabbitmqctl", words: "purge|purge_queue|reset|force_reset", risk: destroys},
	{programs: "docker podman", words: "stack|service rm|remove", risk: destroys},
	{programs: "argocd", words: "app|cluster delete", risk: destroys},
	{programs: "rclone", words: "sync", without: "-n", risk: destroys},
	{programs: "aws", words: "s3 sync", with: "--delete", risk: destroys},
	{programs: "aws", words: "kms schedule-key-deletion", risk: destroys},
	{programs: "gsutil", words: "rsync", with: "-d", without: "-n", risk: destroys},
	{programs: "gcloud", words: "storage rsync", with: "--delete-unmatched-destination-objects", risk: destroys},
	{programs: "gh glab", words: "repo|release delete*|archive", risk: destroys},
	{programs: "docker podman", words: "system|volume prune|rm|remove|reset", risk: destroys},
	{programs: "docker podman", words: "compose down", with: "-v --volumes", risk: destroys},
	{programs: "docker-compose", words: "down", with: "-v --volumes", risk: destroys},

	{programs: "manage.py django-admin", words: "flush|reset_db", risk: dropsData},
	{programs: "prisma", words: "db push", with: "--force-reset --accept-data-loss", risk: dropsData},
	{programs: "drizzle-kit", words: "push", with: "--force", risk: dropsData},
	{programs: "atlas", words: "schema clean", risk: dropsData},
	{programs: "flyway liquibase", words: "clean|drop-all|dropAll", risk: dropsData},
	{programs: "alembic flask", words: "downgrade base", anywhere: true, risk: dropsData},
	{programs: "manage.py django-admin", words: "migrate * zero", risk: dropsData},
	{programs: "rails rake", words: "db:schema:load|db:structure:load|db:seed:replant", risk: dropsData},
	{programs: "rails rake", words: "db:migrate VERSION=0", risk: dropsData},
	{programs: "sequelize sequelize-cli", words: "db:migrate:undo:all", risk: dropsData},
	{programs: "knex", words: "migrate:rollback", with: "--all", risk: dropsData},
	{programs: "dotnet", words: "ef database update 0", risk: dropsData},
	{programs: "dbmate migrate goose", words: "drop|reset", anywhere: true, risk: dropsData},
	{programs: "migrate goose", words: "down|down-to -all|--all|0", anywhere: true, risk: dropsData},
	{programs: "pg_restore mongorestore", with: "--clean --drop", risk: dropsData},
	{programs: "pg_restore", with: "-c", risk: dropsData},
	{programs: "heroku", words: "pg:reset", risk: dropsData},
	{programs: "drush", words: "sql:drop|sql-drop", risk: dropsData},
	{programs: "wp", words: "site empty", risk: dropsData},

	{programs: "diskutil", words: "erase*|partitionDisk|zeroDisk|secureErase|reformat", risk: harmsSystem},
	{programs: "cryptsetup", words: "luksFormat|luksErase|erase", risk: harmsSystem},
	{programs: "sgdisk", with: "-Z --zap-all -z --zap -o --clear -d --delete", risk: harmsSystem},
	{programs: "iptables ip6tables", with: "-F --flush", risk: harmsSystem},
	{programs: "systemctl", words: "poweroff|reboot|halt", risk: harmsSystem},
	{programs: "crontab", with: "-r", risk: harmsSystem},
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
