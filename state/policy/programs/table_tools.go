package programs

import "proceed-mcp/state/policy"

// tools are programs that are granted by name, and whose subcommands or options the Judge must know.
// Most programs need no row: an unlisted one is granted with its first word, and is risky if that is "deploy" or the like.
var tools = []Program{
	// Test runners, linters and compilers.
	{Kind: Standalone, Names: "pytest py.test unittest", Syntax: Syntax{Text: "-k -m"}},
	{Kind: Standalone, Names: "jest mocha ava rspec phpunit pest ctest bats", Syntax: Syntax{Text: "-t -g --grep -e --filter --testNamePattern"}},
	{
		Kind: Standalone, Names: "tsc vue-tsc eslint prettier stylelint oxlint markdownlint mypy pyright basedpyright black isort flake8 pylint bandit " +
			"py_compile compileall json.tool venv rubocop standardrb brakeman gofmt goimports gofumpt staticcheck rustfmt shellcheck shfmt " +
			"yamllint actionlint hadolint swiftlint ktlint clang-format clang-tidy javac cloc tokei ps pgrep lsof ss netstat free uptime mktemp mkdir",
	},
	{Kind: Standalone, Names: "gcc g++ cc c++ clang clang++ rustc", Syntax: Syntax{OneDash: true, Valued: "-o"}, Output: "-o", Unsafe: "-B -specs"},

	// Task runners.
	{
		Kind: Tasks, Names: "make gmake ninja", Syntax: Syntax{Valued: "-C --directory -f --file -I"},
		Unsafe: "-f --file --makefile -E -e --environment-overrides",
	},
	{
		Kind: Tasks, Names: "just task rake mage invoke", Releases: true,
		Unsafe: "-f --justfile --rakefile --taskfile -t -e -E -p -r -c --set",
	},
	{
		Kind: Tasks, Names: "mvn mvnw", Releases: true, Unsafe: "-s --settings",
		Syntax: Syntax{OneDash: true, Text: "-pl --projects -P -T -rf", Valued: "-f --file -s --settings"},
	},
	{Kind: Tasks, Names: "gradle gradlew", Syntax: Syntax{Text: "--tests -x -P -D --console", Valued: "-p"}, Unsafe: "-I --init-script -b --build-file"},
	{Kind: Tasks, Names: "sbt lein setup.py"},

	// Languages and their package managers.
	{
		Kind: Subcommands, Names: "go", Groups: "run mod tool work", Unsafe: "-overlay -vettool -ldflags -gcflags -compiler",
		Syntax: Syntax{OneDash: true, Valued: "-C -o", Text: "-run -bench -skip -tags"}, Output: "-o",
	},
	{Kind: Subcommands, Names: "cargo", Syntax: Syntax{Text: "-p --package --features --bin --test --example"}, Groups: "nextest insta xtask make", Unsafe: "--config -Z"},
	{
		Kind: Subcommands, Names: "npm pnpm yarn bun", Groups: "run run-script workspace workspaces create init config cache", NamedGroups: "workspace",
		MayRunOthers: true, Releases: true,
		Syntax: Syntax{Valued: "--prefix -C --dir --cwd", Text: "--workspace --filter -F -t --grep"}, Unsafe: "-g --location -e -p --print --registry --userconfig",
	},
	// This row only makes the programs known as arguments, as in "yarn prisma".
	{Kind: Unlisted, Names: "prisma drizzle-kit knex sequelize sequelize-cli typeorm serverless sls sst"},
	{Kind: Subcommands, Names: "deno", Groups: "run task"},
	{Kind: Subcommands, Names: "vitest playwright cypress golangci-lint ruff biome pre-commit tox nox", Syntax: Syntax{Text: "-t -g --grep -e"}},
	{Kind: Subcommands, Names: "turbo nx lerna", Groups: "run", Releases: true, Syntax: Syntax{Text: "--filter -F --projects --exclude"}},
	{Kind: Subcommands, Names: "pip uv", Groups: "pip tool python", Syntax: Syntax{Valued: "--directory --project"}, Unsafe: "--index-url -i --extra-index-url --system --user --break-system-packages"},
	{Kind: Subcommands, Names: "mix", Groups: "run do", Harmless: "assets.deploy", Unsafe: "-e"},
	{Kind: Subcommands, Names: "rails", Groups: "generate g", Harmless: "destroy"},
	{Kind: Subcommands, Names: "artisan", Harmless: "vendor:publish"},
	{Kind: Subcommands, Names: "dotnet", Syntax: Syntax{Text: "--filter"}, Groups: "ef database migrations tool nuget new", Harmless: "publish"},
	{Kind: Subcommands, Names: "swift flutter dart zig stack cabal gem composer bazel", Groups: "pub package"},

	// Services and infrastructure.
	{
		Kind: Subcommands, Names: "gh glab", Depth: 2,
		Syntax: Syntax{Text: "-R --repo -t --title -b --body -q --jq --json -X --method -m --message --search --notes"},
	},
	{
		Kind: Subcommands, Names: "docker podman nerdctl docker-compose", MayRunOthers: true,
		Groups: "compose container image volume network system buildx builder stack service swarm context manifest",
		Syntax: Syntax{Valued: "-f --file --env-file", Text: "-H --host --context -p --project-name --profile --format --filter"}, Unsafe: "-H --host --context",
	},
	{
		Kind: Subcommands, Names: "kubectl oc", Groups: "rollout config set auth", MayRunOthers: true,
		Syntax: Syntax{Text: "-n --namespace --context -o -l -c", Valued: "-f --kubeconfig"},
	},
	{Kind: Subcommands, Names: "helm", Groups: "repo dependency plugin", Harmless: "deploy", Syntax: Syntax{Text: "-n --namespace --kube-context"}},
	{Kind: Subcommands, Names: "terraform tofu terragrunt", Groups: "state workspace run-all run", Syntax: Syntax{OneDash: true}},
	{Kind: Subcommands, Names: "aws", Depth: 2, Cloud: true, Harmless: "deploy publish", Syntax: Syntax{Text: "--profile --region --output --query --endpoint-url"}},
	{Kind: Subcommands, Names: "gcloud az", Depth: 6, Cloud: true, Syntax: Syntax{Text: "--project --account --subscription --format -g -n --name -o --query"}},
	{Kind: Subcommands, Names: "gsutil bq", Cloud: true},
	{Kind: Subcommands, Names: "doctl hcloud linode-cli eksctl fly flyctl heroku railway vercel netlify firebase wrangler supabase pulumi rclone s3cmd", Depth: 3, Cloud: true},
	{Kind: Subcommands, Names: "oci openstack ibmcloud scw vultr-cli civo", Depth: 4, Cloud: true},
	{Kind: Subcommands, Names: "s5cmd azcopy", Cloud: true},
	{Kind: Subcommands, Names: "consul", Groups: "kv", Syntax: Syntax{OneDash: true}},
	{Kind: Subcommands, Names: "proceed-mcp", Syntax: Syntax{Valued: "--state-dir"}, Groups: "grants rules service", MayRunOthers: true, Harmless: "deploy publish"},

	// What acts on the machine, or does whatever its input says.
	{Kind: Standalone, Names: "kill pkill killall taskkill printenv open xdg-open patch apply_patch tar zip 7z gzip gunzip crontab at", ExactOnly: true},
	{Kind: Standalone, Names: "unzip", ExactOnly: true, Syntax: Syntax{Valued: "-d"}, Output: "-d"},
	{Kind: Standalone, Names: "iptables ip6tables nft ufw", ExactOnly: true},
	{Kind: Standalone, Names: "yq", ExactOnly: true, InPlace: "-i"},
	{Kind: Standalone, Names: "iex invoke-expression less more man irb ipython jshell expect gdb lldb sftp ftp", ExactOnly: true},
	{Kind: Standalone, Names: "tmux screen nsenter unshare systemd-run start-process wsl claude codex gemini opencode copilot", ExactOnly: true, MayRunOthers: true},
	{Kind: Subcommands, Names: "apt apt-get dnf yum pacman apk brew snap winget choco systemctl launchctl schtasks service diskutil ansible ansible-playbook", ExactOnly: true},
	{Kind: Standalone, Names: "mkfs mkswap wipefs fdisk sfdisk parted shutdown reboot halt poweroff format-volume stop-computer restart-computer", Risk: policy.HarmsSystem},
	{Kind: Standalone, Names: "blkdiscard lvremove vgremove pvremove userdel deluser", Risk: policy.HarmsSystem},
	{Kind: Standalone, Names: "dropdb dropuser", Risk: policy.DropsData},
	{Kind: Standalone, Names: "semantic-release release-it np gh-pages surge", Risk: policy.Publishes},
}
