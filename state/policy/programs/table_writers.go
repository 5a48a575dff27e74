package programs

// writers are the programs whose operands are known to be changed, so that edit rules and protected files apply to them.
var writers = []Program{
	{Kind: Writer, Names: "tee"},
	{Kind: Writer, Names: "touch", Syntax: Syntax{Text: "-d -t", Valued: "-r"}},
	{Kind: Writer, Names: "chmod", Skip: 1, Recursive: "-R --recursive", Unsafe: "--reference"},
	{Kind: Writer, Names: "chown chgrp", Skip: 1, Recursive: "-R --recursive", ExactOnly: true},
	{Kind: Writer, Names: "truncate", Syntax: Syntax{Text: "-s --size", Valued: "-r"}, ExactOnly: true},
	{Kind: Writer, Names: "dd vi vim nvim nano ed ex sponge", ExactOnly: true},
	{Kind: Writer, Names: "set-content add-content out-file clear-content", Syntax: Syntax{OneDash: true}, ExactOnly: true},
	{
		Kind: Writer, Names: "cp", Effect: Copies, Syntax: Syntax{Valued: "-t --target-directory"}, Output: "-t --target-directory",
		Unsafe: "-s --symbolic-link -l --link --parents -S --suffix",
	},
	{Kind: Writer, Names: "mv", Effect: Moves, Syntax: Syntax{Valued: "-t --target-directory"}, Output: "-t --target-directory", Unsafe: "-S --suffix"},
	{Kind: Writer, Names: "ln install", Effect: Copies, Syntax: Syntax{Valued: "-t", Text: "-m -o -g"}, Output: "-t", ExactOnly: true},
	{Kind: Writer, Names: "rsync", Effect: Copies, Syntax: Syntax{Text: "-e --exclude --include"}, Unsafe: "-e --rsh --rsync-path", ExactOnly: true},
	{Kind: Writer, Names: "scp", Effect: Copies, Syntax: Syntax{Text: "-i -P -o -F -J"}, Unsafe: "-o -F -S", ExactOnly: true},
	{Kind: Writer, Names: "rm", Effect: Removes, Recursive: "-r -R --recursive", ExactOnly: true},
	{Kind: Writer, Names: "unlink shred srm", Effect: Removes, ExactOnly: true},
	{Kind: Writer, Names: "rimraf trash", Effect: Removes, Recursive: Always, ExactOnly: true},
	{Kind: Writer, Names: "rmdir rd del erase remove-item ri", Effect: Removes, Syntax: Syntax{OneDash: true}, ExactOnly: true},

	{
		Kind: Fetcher, Names: "curl", Output: "-o --output", Unsafe: "-K --config -x --proxy --resolve --connect-to --unix-socket",
		Syntax: Syntax{
			Valued: "-o --output -T --upload-file -d --data --data-binary --data-urlencode --json -F --form -H --header -K --config -b -c --url",
			Text:   "-X --request -A --user-agent -u --user -w --write-out -m --max-time -e --data-raw",
		},
	},
	{Kind: Fetcher, Names: "wget", Syntax: Syntax{Valued: "-O --output-document -P --post-file --body-file"}, Output: "-O --output-document", Unsafe: "-e --execute -i"},
	{Kind: Fetcher, Names: "http https xh httpie aria2c nc ncat netcat socat telnet", Syntax: Syntax{Valued: "-o --output"}, Output: "-o --output"},
	{Kind: Fetcher, Names: "iwr irm invoke-webrequest invoke-restmethod", Syntax: Syntax{OneDash: true, Valued: "-OutFile"}, Output: "-OutFile"},

	{
		Kind: Database, Names: "psql pgcli mysql mycli mariadb mysqladmin sqlite3 sqlite litecli duckdb sqlcmd sqlplus usql snowsql cqlsh " +
			"clickhouse clickhouse-client cockroach mongo mongosh redis-cli valkey-cli",
	},
}
