package programs

import "proceed-mcp/state/policy"

// wrappers are the programs that run other commands or code.
var wrappers = []Program{
	{Kind: Wrapper, Names: "env", Syntax: Syntax{Valued: "-C --chdir -S --split-string -u --unset -P -a"}, Folder: "-C --chdir", Code: "-S --split-string"},
	{Kind: Wrapper, Names: "timeout gtimeout", Skip: 1, Syntax: Syntax{Text: "-s --signal -k --kill-after"}, Plain: "--foreground --preserve-status -v"},
	{Kind: Wrapper, Names: "nice", Syntax: Syntax{Text: "-n --adjustment"}},
	{Kind: Wrapper, Names: "stdbuf", Syntax: Syntax{Text: "-i -o -e"}},
	{Kind: Wrapper, Names: "time", Syntax: Syntax{Text: "-f", Valued: "-o"}, Plain: "-p -v -l"},
	{Kind: Wrapper, Names: "command builtin nohup cross-env"},
	{Kind: Wrapper, Names: "exec setsid unbuffer caffeinate busybox noglob", Syntax: Syntax{Text: "-a"}, ExactOnly: true},
	{Kind: Wrapper, Names: "ionice strace ltrace", Syntax: Syntax{Text: "-c -n -e -p -s", Valued: "-o"}, ExactOnly: true},
	{Kind: Wrapper, Names: "chroot taskset chrt flock", Skip: 1, Syntax: Syntax{Text: "-w"}, ExactOnly: true},
	{Kind: Wrapper, Names: "xargs", Syntax: Syntax{Text: "-I -J -L -n -P -s -d -E", Valued: "-a"}, ExactOnly: true},
	{Kind: Wrapper, Names: "watch parallel", Syntax: Syntax{Text: "-n --interval -j"}, Joins: true, ExactOnly: true},
	{Kind: Wrapper, Names: "script nix-shell", Syntax: Syntax{Text: "-c --command --run -p"}, Code: "-c --command --run", ExactOnly: true},
	{Kind: Wrapper, Names: "ssh", Skip: 1, Syntax: Syntax{Text: "-i -p -l -o -F -J -L -R -D -W -b -c -E -m -S"}, ExactOnly: true},
	{
		Kind: Wrapper, Names: "sudo doas pkexec run0 gsudo runas sudoedit", Risk: policy.Elevates, ExactOnly: true,
		Syntax: Syntax{Text: "-u --user -g --group -p -C -h -R -T -U", Valued: "-D --chdir"}, Folder: "-D --chdir",
	},
	{Kind: Wrapper, Names: "su runuser", Risk: policy.Elevates, ExactOnly: true, Skip: 1, Syntax: Syntax{Text: "-c --command -s"}, Code: "-c --command"},

	{Kind: Runner, Names: "npx pnpx bunx uvx xvfb-run dotenv corepack", Syntax: Syntax{Valued: RunnerOptions}},

	{Kind: Shell, Names: "sh bash zsh dash ksh ash", Syntax: Syntax{Valued: "-o -O --rcfile --init-file"}},
	{Kind: Shell, Names: "fish csh tcsh nu", ExactOnly: true},
	{Kind: Shell, Names: "pwsh powershell cmd", Syntax: Syntax{OneDash: true, Text: "-ExecutionPolicy"}, Joins: true, ExactOnly: true},

	{Kind: Interpreter, Names: "python pypy py", Syntax: Syntax{Text: "-c -W -X"}, Code: "-c -i", Module: "-m", Plain: "-u -B -O -q -I -E -s -W -X -3"},
	{
		Kind: Interpreter, Names: "node nodejs tsx ts-node", Code: "-e --eval -p --print -i --interactive", Checks: "--test --check -c",
		Syntax: Syntax{Text: "-e --eval", Valued: "-r --require --import --loader"}, Plain: "--no-warnings --enable-source-maps --trace-warnings",
	},
	{Kind: Interpreter, Names: "ruby", Syntax: Syntax{Text: "-e", Valued: "-I -r"}, Code: "-e", Checks: "-c", InPlace: "-i", Plain: "-w -I"},
	{Kind: Interpreter, Names: "perl", Syntax: Syntax{Text: "-e -E -M", Valued: "-I"}, Code: "-e -E -M", InPlace: "-i", Plain: "-w"},
	{Kind: Interpreter, Names: "php", Syntax: Syntax{Text: "-r -d"}, Code: "-r -a -B -R -E", Checks: "-l"},
	{Kind: Interpreter, Names: "java", Syntax: Syntax{OneDash: true, Valued: "-cp -classpath"}},
	{Kind: Interpreter, Names: "lua luajit elixir rscript julia osascript groovy", Syntax: Syntax{Text: "-e --eval"}, Code: "-e -E --eval -i"},

	{
		Kind: Builtin, Names: "cd pushd popd true false : exit break continue wait set source . eval trap alias unalias shopt setopt unsetopt " +
			"export declare typeset local readonly unset read mapfile readarray getopts let hash enable umask ulimit shift return bind complete compgen fc",
	},
	{Kind: VersionControl, Names: "git", Syntax: Syntax{Valued: "-C -c --git-dir --work-tree --namespace --config-env"}},
}
