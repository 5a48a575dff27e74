package judge

const (
	// inspectingWords at either end of a task's name make it harmless, as in "test:deploy".
	inspectingWords = "get list show test tests spec check lint validate verify dry plan preview status log logs"
	sqlVerbs        = "query execute sql shell dbshell psql start-query-execution execute-statement"
	// deletingVerbs make a subcommand open-ended, as rm is.
	deletingVerbs = "delete delete-* purge wipe drop terminate"
	// grantedApartVerbs are named in a grant even when they follow the subcommand.
	grantedApartVerbs = "delete destroy terminate drop remove rm reset purge prune wipe flush truncate push apply " +
		"publish deploy down downgrade rollback fresh"
	destroyingVerbs = "delete terminate purge rm rb remove deregister"
	// runningOptions are option names, without their dashes, that make any tool open-ended.
	runningOptions = "exec *-exec exec-* toolexec execute* eval *command cmd *-cmd shell *-shell *wrapper runner " +
		"require import loader *plugin preload node-options global privileged"
	// outputOptions name a file that most tools write, and fixingOptions make them write their operands.
	outputOptions = "-o -out -keyout --out --output --outfile --out-file --output-file"
	fixingOptions = "--write --fix --in-place --inplace"
	// quietOptions take no value in any tool.
	quietOptions = "-q --quiet -s --silent -v --verbose -r --recursive --offline --locked --frozen"
	// commonWords are programs whose names are also everyday subcommands.
	commonWords = "install open task service script time command watch exec patch at make go http https more less " +
		"man free stack trash del env copy move erase dir format security"
	// scriptExtensions mark a file that a runner may be given without a folder, as in "uv run tidy.py".
	scriptExtensions = ".py .js .mjs .cjs .ts .rb .php .pl .sh .ps1 .bat .cmd"
	// fileExtensions tell a file from a subcommand such as "ecto.migrate".
	fileExtensions = ".py .js .mjs .cjs .ts .tsx .jsx .json .yaml .yml .toml .md .txt .rb .go .rs .java .kt .cs .c " +
		".h .cpp .php .sh .sql .html .css .csv .xml .log .ex .exs"
	// ourHarmlessCommands are this program's commands that change nothing about who approves what.
	ourHarmlessCommands = "/ ask/* notify/* status/* history/* doctor/* rules/* people/ grants/ grants/list/ " +
		"service/status/ service/logs/ completion/* demo/ help/* version/"
)
const (
	// runnerOptions take a value, in runners such as npx, "uv run" and "docker exec".
	runnerOptions = "-p --package --from --with --with-requirements --python --project --directory --extra --group " +
		"--env-file -e --env -u --user -w --workdir -n --name -c --call"
	// openModules are Python modules that run the code that they are given.
	openModules          = "code timeit pdb runpy cprofile profile trace asyncio ipython"
	harmlessShellOptions = "pipefail errexit nounset xtrace verbose"

	// harmlessVariables may have any plain value. Others are harmless as a number or a boolean.
	harmlessVariables = "CI DEBUG TERM TZ LANG LANGUAGE LC_* *COLOR* *_LOG *LOG_LEVEL RUST_BACKTRACE GOOS GOARCH " +
		"GOEXPERIMENT GODEBUG PYTHONIOENCODING SEED *_SEED TEST TESTS SPEC PKG FILTER"
	// dangerousVariables change what runs.
	dangerousVariables = "PATH *_PATH CDPATH FPATH CLASSPATH HOME *_HOME PYTHONHOME PYTHONSTARTUP PYTHONINSPECT IFS " +
		"ENV PWD OLDPWD PS4 PROMPT_COMMAND GLOBIGNORE SHELL *_SHELL SHELLOPTS BASH* ZDOTDIR POSIXLY_CORRECT LD_* " +
		"DYLD_* GIT_* SSH_* NPM_CONFIG_* YARN_* PIP_* *PAGER *EDITOR VISUAL BROWSER LESS* *OPTIONS *OPTS *OPT *FLAGS " +
		"*_ARGS *_WRAPPER *_RUNNER *_PLUGINS *_COMMAND *_CMD *CONFIG *_CONFIG_* *PROXY *PRELOAD CC CXX LD AR RUSTC " +
		"RUSTDOC MAKE MAKEFILES GOROOT GOTOOLCHAIN GOENV PERL5LIB RUBYLIB BUNDLE_GEMFILE DOTNET_STARTUP_HOOKS"
	exceptedVariables = "GIT_TERMINAL_PROMPT FILE_PATH"
	// parserVariables change how the shell reads the rest of a line.
	parserVariables = "IFS HOME PWD OLDPWD CDPATH GLOBIGNORE PS4 SHELLOPTS BASHOPTS POSIXLY_CORRECT"
)
const (
	// systemFolders hold the usual programs, so /usr/bin/git is git.
	systemFolders = "/bin/ /usr/bin/ /sbin/ /usr/sbin/ /usr/local/bin/ /opt/homebrew/bin/"
	// systemPaths are risky to write.
	systemPaths = "/etc/* /private/etc/* /boot/* /bin/* /sbin/* /usr/bin/* /usr/sbin/* /usr/lib/* /System/* " +
		"/Library/* C:/Windows/* C:/Program*Files* /dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* " +
		"/dev/disk* /dev/rdisk* /dev/mapper/*"
)
const (
	// findTests take one word that is not a path.
	findTests = "-name -iname -path -ipath -wholename -regex -iregex -lname -type -xtype -size -perm -user -group " +
		"-links -mtime -mmin -atime -amin -ctime -cmin -newermt -maxdepth -mindepth -printf -regextype"
	findFlags = "-print -print0 -ls -prune -quit -not -a -and -o -or -true -false -depth -xdev -newer -readable " +
		"-writable -executable"

	gitPlainOptions = "-C -P --no-pager --no-optional-locks --literal-pathspecs --version -v"
	gitReading      = "status diff log show blame shortlog describe rev-parse rev-list ls-files ls-tree cat-file " +
		"grep merge-base name-rev show-ref show-branch for-each-ref diff-tree diff-files diff-index count-objects " +
		"check-ignore check-attr range-diff cherry version"
	// gitListingOptions leave "git branch" and "git tag" listing. With gitFilterOptions, so do operands.
	gitListingOptions = "-a -r -v -n --all --remotes --verbose --show-current --sort --format --no-color --color"
	gitFilterOptions  = "-l --list --contains --no-contains --merged --no-merged --points-at"
	// gitGrantable are granted by name. Other subcommands, and so aliases, are open-ended.
	gitGrantable = "add commit checkout switch restore branch tag stash fetch pull merge rebase cherry-pick revert " +
		"reset mv init worktree submodule bisect lfs ls-remote"
	gitUnsafeOptions = "--output --exec --upload-pack --receive-pack --ext-diff --textconv --filters " +
		"--open-files-in-pager --no-index --template --separate-git-dir --pathspec-from-file --batch --batch-command " +
		"--help"
	// gitLookalikes are options of their own that are also the start of an unsafe one.
	gitLookalikes    = "--text --filter"
	gitPlainSettings = "user.* color.* pull.* push.* init.defaultbranch branch.* advice.* fetch.prune rerere.enabled " +
		"commit.gpgsign tag.gpgsign core.autocrlf core.safecrlf core.eol core.filemode core.ignorecase " +
		"core.excludesfile core.quotepath core.longpaths"
	// gitOwnNames are what .git holds of a repository's history, state and settings.
	gitOwnNames = "config* hooks info objects refs reftable packed-refs logs *head index sharedindex.* shallow " +
		"commondir gitdir worktrees modules remotes branches rebase-* sequencer merge_* bisect_* lfs annex svn"
)
