package programs

// readers are the programs that the grant for reading covers.
// Add one only if no option can make it write, run something or read a file that is not named, or list those options.
var readers = []Program{
	{Kind: Reader, Names: "echo printf find"},
	{Kind: Reader, Names: "pwd sleep basename dirname seq tr which type whoami id uname nproc", NoFiles: true},
	{Kind: Reader, Names: "cat tac rev realpath readlink cmp comm od hexdump df expand fold"},
	{Kind: Reader, Names: "date", NoFiles: true, Syntax: Syntax{Text: "-d --date -v", Valued: "-r -f"}, Unsafe: "-s --set -f --file"},
	{Kind: Reader, Names: "test [", Syntax: Syntax{OneDash: true}, Unsafe: "-v -R"},
	{Kind: Reader, Names: "ls", Syntax: Syntax{Text: "--ignore --hide"}, Unsafe: "-L --dereference"},
	{Kind: Reader, Names: "head tail", Syntax: Syntax{Text: "-n -c"}},
	{Kind: Reader, Names: "wc", Unsafe: "--files0-from"},
	{Kind: Reader, Names: "du", Syntax: Syntax{Text: "--exclude"}, Unsafe: "--files0-from -L --dereference"},
	{Kind: Reader, Names: "stat", Syntax: Syntax{Text: "-c --format --printf"}},
	{Kind: Reader, Names: "file", Unsafe: "-C --compile -f --files-from -z -Z --uncompress"},
	{Kind: Reader, Names: "tree", Syntax: Syntax{OneDash: true, Text: "-I -P -L"}, Plain: "-I -P -L -a -d -f -F -h --dirsfirst --gitignore --noreport --prune"},
	{Kind: Reader, Names: "cut paste", Syntax: Syntax{Text: "-d --delimiter"}},
	{Kind: Reader, Names: "column", Syntax: Syntax{Text: "-s"}},
	{Kind: Reader, Names: "nl strings"},
	{Kind: Reader, Names: "md5sum sha1sum sha256sum sha512sum shasum cksum", Unsafe: "-c --check"},
	{Kind: Reader, Names: "base64", Syntax: Syntax{Valued: "-o --output"}, Output: "-o --output"},
	{Kind: Reader, Names: "xxd", Syntax: Syntax{OneDash: true, Text: "-l -s -c -g"}, Inputs: 1, Plain: "-l -s -c -g -p -b -u -i"},
	{Kind: Reader, Names: "uniq", Syntax: Syntax{Text: "-f -s -w"}, Inputs: 1},
	{
		Kind: Reader, Names: "sort", Syntax: Syntax{Text: "-k -t", Valued: "-o --output"},
		Output: "-o --output", Unsafe: "-o --output --compress-program --files0-from -T --temporary-directory",
	},
	{Kind: Reader, Names: "diff", Syntax: Syntax{Text: "-x --exclude -I"}, Searches: Always, Unsafe: "-l --paginate"},
	{
		Kind: Reader, Names: "grep egrep fgrep", Pattern: "-e --regexp -f --file",
		Syntax:   Syntax{Text: searchOptions + " -d --directories --include --exclude --exclude-dir", Valued: "-f --file"},
		Searches: "-r --recursive -d --directories", Unsafe: "-R --dereference-recursive -S",
	},
	{
		Kind: Reader, Names: "rg", Pattern: "-e --regexp -f --file --files",
		Syntax:   Syntax{Text: searchOptions + " -g --glob --iglob -t --type -T --type-not -r --replace -M -d --max-depth --color --sort", Valued: "-f --file"},
		Searches: Always, Unsafe: "--pre --hostname-bin -L --follow -z --search-zip",
	},
	{
		Kind: Reader, Names: "fd fdfind", Pattern: "--and", Syntax: Syntax{Text: "-e --extension -t --type -E --exclude -d"},
		Unsafe: "-x -X --exec --exec-batch -L --follow",
	},
	{Kind: Reader, Names: "jq", Pattern: "-f --from-file", Unsafe: "-f --from-file -L --library-path --run-tests"},
	{
		Kind: Reader, Names: "sed gsed", Pattern: "-e --expression -f --file", Syntax: Syntax{Text: "-e --expression", Valued: "-f --file"},
		InPlace: "-i -I --in-place", Plain: "-n -E -r -s -z -u -e -i -I --expression --in-place --quiet --regexp-extended",
	},
	{
		Kind: Reader, Names: "awk gawk mawk nawk", Pattern: "-f --file", Syntax: Syntax{Text: "-F -v", Valued: "-f --file"},
		Plain: "-F -v",
	},
}
