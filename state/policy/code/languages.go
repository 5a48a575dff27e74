package code

// Language is how one language spells its comments, strings and calls. Lists are words between spaces.
type Language struct {
	// names are its own name, its programs and its file extensions.
	names string
	// comments are pairs of a start and an end.
	comments [][2]string
	// quotes are the kinds of string, longest first.
	quotes []quote
	// heredoc starts a string that runs up to a line with the name that follows it.
	heredoc string
	// regexps says that a "/" may start one. Sigils says that a variable starts with "$".
	regexps, sigils bool
	// bareCalls says that a call needs no brackets.
	bareCalls bool
	// framework is the program that runsTask stands for.
	framework string
	calls     []callKind
}

// quote is a kind of string.
type quote struct {
	// start opens it, and end closes it. Without an end, the mark after start is the delimiter, as in "q{text}".
	start, end string
	// code starts an expression within it, up to the matching "}".
	code string
	// oneLine says that a line's end closes it too. Runs says that a shell runs it.
	oneLine, runs bool
}

// callKind gives some functions their effect. A name matches the end of a call's name, so "rmtree" matches
// "shutil.rmtree". One that starts with "^" must match all of it.
type callKind struct {
	effect effect
	names  string
}

type effect int

const (
	noEffect effect = iota
	deletesTree
	// deletesFile deletes a tree too if an argument says "recursive".
	deletesFile
	// writesFile replaces the file that it is given, and opensFile does if its mode says so.
	writesFile
	opensFile
	// writesReceiver replaces the file that it is called on, and copiesFile the second one that it is given.
	writesReceiver
	copiesFile
	runsShell
	// runsTask takes a command of the language's framework.
	runsTask
	// runsProgram takes a program and then its arguments.
	runsProgram
	runsSQL
	sendsDelete
	// dropsTables always does, and emptiesTable does unless it is given a filter.
	dropsTables
	emptiesTable

	// The rest only give a value.
	joinsPaths
	keepsValue
	findsFiles
	givesParent
	givesHome
	givesFolder
	givesTemporary
)

var python = Language{
	names: "python pypy py uv django .py", framework: "django-admin",
	comments: [][2]string{{"#", "\n"}},
	quotes: []quote{
		{start: `f"""`, end: `"""`, code: "{"}, {start: `f'''`, end: `'''`, code: "{"},
		{start: `f"`, end: `"`, code: "{", oneLine: true}, {start: `f'`, end: `'`, code: "{", oneLine: true},
		{start: `"""`, end: `"""`}, {start: `'''`, end: `'''`},
		{start: `"`, end: `"`, oneLine: true}, {start: `'`, end: `'`, oneLine: true},
	},
	calls: []callKind{
		{deletesTree, "rmtree remove_tree"},
		{deletesFile, "os.remove unlink"},
		{writesFile, "to_csv to_excel to_parquet"},
		{opensFile, "^open"},
		{writesReceiver, "write_text write_bytes"},
		{copiesFile, "shutil.copy shutil.copy2 shutil.copyfile shutil.move os.rename os.replace"},
		{runsTask, "call_command"},
		{runsShell, "system popen Popen subprocess.run subprocess.call sp.run check_call check_output getoutput " +
			"getstatusoutput create_subprocess_shell ^run ^sh"},
		{runsProgram, "create_subprocess_exec"},
		{joinsPaths, "path.join ^join Path joinpath"},
		{keepsValue, "^str ^text abspath realpath normpath expanduser resolve absolute " +
			"strip format dedent shlex.split shlex.quote"},
		{givesTemporary, "mkstemp TemporaryDirectory NamedTemporaryFile gettempdir ^tmp_path ^tmpdir"},
	},
}

var javaScript = Language{
	names:    "javascript node nodejs tsx ts-node bun deno zx mongosh .js .mjs .cjs .jsx .ts .mts .cts .tsx",
	comments: [][2]string{{"//", "\n"}, {"/*", "*/"}, {"#!", "\n"}},
	quotes: []quote{
		{start: "$`", end: "`", code: "${", runs: true}, {start: "`", end: "`", code: "${"},
		{start: `"`, end: `"`, oneLine: true}, {start: `'`, end: `'`, oneLine: true},
	},
	regexps: true,
	calls: []callKind{
		{deletesTree, "rimraf rimrafSync rimraf.sync fs.remove fse.remove removeSync emptyDir emptyDirSync"},
		{deletesFile, "rm rmSync rmdir rmdirSync unlink unlinkSync Deno.remove"},
		{writesFile, "writeFile writeFileSync Bun.write"},
		{copiesFile, "copyFile copyFileSync fs.rename renameSync"},
		{
			runsShell,
			"^exec execSync execAsync child_process.exec childProcess.exec cp.exec shell.exec execaCommand ^run ^sh",
		},
		{runsProgram, "spawn spawnSync execFile execFileSync execa execaSync"},
		{joinsPaths, "path.join path.resolve ^join ^resolve"},
		{keepsValue, "fileURLToPath normalize trim toString ^String"},
		{givesTemporary, "mkdtempSync tmpdir"},
	},
}

var ruby = Language{
	names:    "ruby rails .rb .rake",
	comments: [][2]string{{"#", "\n"}, {"\n=begin", "\n=end"}},
	quotes: []quote{
		{start: `"`, end: `"`, code: "#{"}, {start: `'`, end: `'`}, {start: "`", end: "`", code: "#{", runs: true},
		{start: "%x", code: "#{", runs: true}, {start: "%Q", code: "#{"}, {start: "%q"}, {start: "%w"}, {start: "%r"},
	},
	heredoc: "<<", regexps: true, bareCalls: true,
	calls: []callKind{
		{deletesTree, "rm_rf rm_r rmtree remove_dir remove_entry remove_entry_secure"},
		{deletesFile, "File.delete File.unlink FileUtils.rm rm_f"},
		{writesFile, "File.write"},
		{opensFile, "File.open"},
		{copiesFile, "FileUtils.cp FileUtils.mv File.rename"},
		{runsProgram, "system ^exec ^sh spawn popen popen3 capture2 capture2e capture3"},
		{sendsDelete, "Delete.new"},
		{joinsPaths, "File.join root.join Pathname Pathname.new"},
		{keepsValue, "expand_path to_s freeze URI URI.parse"},
		{givesFolder, "Rails.root"},
		{givesTemporary, "mktmpdir tmpdir"},
	},
}

var php = Language{
	names: "php artisan wp .php", framework: "artisan",
	comments: [][2]string{{"//", "\n"}, {"#", "\n"}, {"/*", "*/"}},
	quotes: []quote{
		{start: `"`, end: `"`, code: "$"}, {start: `'`, end: `'`}, {start: "`", end: "`", code: "$", runs: true},
	},
	heredoc: "<<<", sigils: true,
	calls: []callKind{
		{deletesTree, "deleteDirectory cleanDirectory rrmdir"},
		{deletesFile, "unlink"},
		{writesFile, "file_put_contents"},
		{opensFile, "fopen"},
		{runsTask, "Artisan.call"},
		{runsShell, "^system ^exec shell_exec passthru popen proc_open Process.run"},
		{runsSQL, "mysqli_query pg_query DB.statement unprepared DB.delete"},
		{dropsTables, "Schema.drop dropIfExists dropAllTables"},
		{keepsValue, "realpath escapeshellarg"},
		{givesTemporary, "sys_get_temp_dir tempnam"},
	},
}

var perl = Language{
	names:    "perl .pl",
	comments: [][2]string{{"#", "\n"}, {"\n=pod", "\n=cut"}, {"\n=head", "\n=cut"}},
	quotes: []quote{
		{start: `"`, end: `"`, code: "$"}, {start: `'`, end: `'`}, {start: "`", end: "`", code: "$", runs: true},
		{start: "qx", code: "$", runs: true}, {start: "qq", code: "$"}, {start: "qw"}, {start: "qr"}, {start: "q"},
	},
	heredoc: "<<", regexps: true, sigils: true, bareCalls: true,
	calls: []callKind{
		{deletesTree, "rmtree remove_tree"},
		{deletesFile, "unlink"},
		{runsProgram, "^system ^exec"},
		{runsSQL, "do"},
		{joinsPaths, "catfile catdir"},
		{givesTemporary, "tempdir"},
	},
}

// commonCalls hold in every language, after its own.
var commonCalls = []callKind{
	{runsSQL, "execute executescript executemany exec exec_driver_sql exec_query query raw run sql prepare unsafe " +
		"executeRaw executeRawUnsafe queryRaw queryRawUnsafe"},
	{
		sendsDelete,
		"requests.delete httpx.delete axios.delete got.delete ky.delete Http.delete HTTParty.delete Faraday.delete",
	},
	{dropsTables,
		"drop_all drop_database drop_collection drop_table dropDatabase dropSchema dropTable dropTableIfExists " +
			"delete_collection deleteCollection flushall flushdb flushAll flushDb"},
	{emptiesTable, "deleteMany delete_many delete_all destroy_all truncate objects.all.delete query.delete " +
		"DB.table.delete knex.del knex.delete"},
	{findsFiles, "glob rglob iglob globSync"},
	{givesParent, "dirname parent"},
	{givesHome, "Path.home homedir Dir.home env.HOME"},
	{givesFolder, "getcwd cwd Dir.pwd"},
	{givesTemporary, "mkdtemp"},
}

var languages = []*Language{&python, &javaScript, &ruby, &php, &perl}
