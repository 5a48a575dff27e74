package policy

// readers are the programs that the grant for reading covers.
// Add one only if no option can make it write, run something or read a file that is not named, or list those options.
var readers = []program{
	{kind: reader, names: "echo printf find"},
	{kind: reader, names: "pwd sleep basename dirname seq tr which type whoami id uname nproc", noFiles: true},
	{kind: reader, names: "cat tac rev realpath readlink cmp comm od hexdump df expand fold"},
	{kind: reader, names: "date", noFiles: true, syntax: syntax{text: "-d --date -v", valued: "-r -f"}, unsafe: "-s --set -f --file"},
	{kind: reader, names: "test [", syntax: syntax{oneDash: true}, unsafe: "-v -R"},
	{kind: reader, names: "ls", syntax: syntax{text: "--ignore --hide"}, unsafe: "-L --dereference"},
	{kind: reader, names: "head tail", syntax: syntax{text: "-n -c"}},
	{kind: reader, names: "wc", unsafe: "--files0-from"},
	{kind: reader, names: "du", syntax: syntax{text: "--exclude"}, unsafe: "--files0-from -L --dereference"},
	{kind: reader, names: "stat", syntax: syntax{text: "-c --format --printf"}},
	{kind: reader, names: "file", unsafe: "-C --compile -f --files-from -z -Z --uncompress"},
	{kind: reader, names: "tree", syntax: syntax{oneDash: true, text: "-I -P -L"}, plain: "-I -P -L -a -d -f -F -h --dirsfirst --gitignore --noreport --prune"},
	{kind: reader, names: "cut paste", syntax: syntax{text: "-d --delimiter"}},
	{kind: reader, names: "column", syntax: syntax{text: "-s"}},
	{kind: reader, names: "nl strings"},
	{kind: reader, names: "md5sum sha1sum sha256sum sha512sum shasum cksum", unsafe: "-c --check"},
	{kind: reader, names: "base64", syntax: syntax{valued: "-o --output"}, output: "-o --output"},
	{kind: reader, names: "xxd", syntax: syntax{oneDash: true, text: "-l -s -c -g"}, inputs: 1, plain: "-l -s -c -g -p -b -u -i"},
	{kind: reader, names: "uniq", syntax: syntax{text: "-f -s -w"}, inputs: 1},
	{
		kind: reader, names: "sort", syntax: syntax{text: "-k -t", valued: "-o --output"},
		output: "-o --output", unsafe: "-o --output --compress-program --files0-from -T --temporary-directory",
	},
	{kind: reader, names: "diff", syntax: syntax{text: "-x --exclude -I"}, searches: always, unsafe: "-l --paginate"},
	{
		kind: reader, names: "grep egrep fgrep", pattern: "-e --regexp -f --file",
		syntax:   syntax{text: searchOptions + " -d --directories --include --exclude --exclude-dir", valued: "-f --file"},
		searches: "-r --recursive -d --directories", unsafe: "-R --dereference-recursive -S",
	},
	{
		kind: reader, names: "rg", pattern: "-e --regexp -f --file --files",
		syntax:   syntax{text: searchOptions + " -g --glob --iglob -t --type -T --type-not -r --replace -M -d --max-depth --color --sort", valued: "-f --file"},
		searches: always, unsafe: "--pre --hostname-bin -L --follow -z --search-zip",
	},
	{
		kind: reader, names: "fd fdfind", pattern: "--and", syntax: syntax{text: "-e --extension -t --type -E --exclude -d"},
		unsafe: "-x -X --exec --exec-batch -L --follow",
	},
	{kind: reader, names: "jq", pattern: "-f --from-file", unsafe: "-f --from-file -L --library-path --run-tests"},
	{
		kind: reader, names: "sed gsed", pattern: "-e --expression -f --file", syntax: syntax{text: "-e --expression", valued: "-f --file"},
		inPlace: "-i -I --in-place", plain: "-n -E -r -s -z -u -e -i -I --expression --in-place --quiet --regexp-extended",
	},
	{
		kind: reader, names: "awk gawk mawk nawk", pattern: "-f --file", syntax: syntax{text: "-F -v", valued: "-f --file"},
		plain: "-F -v",
	},
}

const (
	// searchOptions take a value in both grep and rg.
	searchOptions = "-e --regexp -A -B -C -m --after-context --before-context --context --max-count"

	// findTests take one word that is not a path.
	findTests = "-name -iname -path -ipath -wholename -regex -iregex -lname -type -xtype -size -perm -user -group -links " +
		"-mtime -mmin -atime -amin -ctime -cmin -newermt -maxdepth -mindepth -printf -regextype"
	findFlags = "-print -print0 -ls -prune -quit -not -a -and -o -or -true -false -depth -xdev -newer -readable -writable -executable"

	gitPlainOptions = "-C -P --no-pager --no-optional-locks --literal-pathspecs --version -v"
	gitReading      = "status diff log show blame shortlog describe rev-parse rev-list ls-files ls-tree cat-file grep merge-base name-rev " +
		"show-ref show-branch for-each-ref diff-tree diff-files diff-index count-objects check-ignore check-attr range-diff cherry version"
	// gitListingOptions leave "git branch" and "git tag" listing. With gitFilterOptions, so do operands.
	gitListingOptions = "-a -r -v -n --all --remotes --verbose --show-current --sort --format --no-color --color"
	gitFilterOptions  = "-l --list --contains --no-contains --merged --no-merged --points-at"
	// gitGrantable are granted by name. Other subcommands, and so aliases, are open-ended.
	gitGrantable = "add commit checkout switch restore branch tag stash fetch pull merge rebase cherry-pick revert reset mv init " +
		"worktree submodule bisect lfs ls-remote"
	gitUnsafeOptions = "--output --exec --upload-pack --receive-pack --ext-diff --textconv --filters --open-files-in-pager --no-index " +
		"--template --separate-git-dir --pathspec-from-file --batch --batch-command --help"
	// gitLookalikes are options of their own that are also the start of an unsafe one.
	gitLookalikes    = "--text --filter"
	gitPlainSettings = "user.* color.* pull.* push.* init.defaultbranch branch.* core.autocrlf core.filemode core.ignorecase commit.gpgsign"
)
