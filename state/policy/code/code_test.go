package code_test

import (
	"fmt"
	"strings"
	"testing"

	"proceed-mcp/state/policy/code"
)

func calls(language, text string) string {
	var found []string
	for _, call := range code.LanguageOf(language).Scan(text, "/shop/tools/x").Calls {
		found = append(found, fmt.Sprint(call.Line, " ", call.Shell, strings.Join(strings.Fields(call.SQL), " ")))
	}
	return strings.Join(found, "; ")
}

func TestCallsAreRestated(t *testing.T) {
	for _, c := range []struct{ language, text, want string }{
		{"python3.12", `import shutil; shutil.rmtree("/srv/data")`, "1 rm -rf -- /srv/data"},
		{".py", "from shutil import rmtree\n\nrmtree(Path.home() / 'my notes', ignore_errors=True)", `3 rm -rf -- "${HOME}/my notes"`},
		{".py", "ROOT = Path(__file__).resolve().parent.parent\nshutil.rmtree(ROOT / 'dist')", "2 rm -rf -- /shop/dist"},
		{".py", "shutil.rmtree(Path(__file__).parents[1] / 'dist')", "1 rm -rf -- /shop/tools/x/../../dist"},
		{".py", "shutil.rmtree(os.path.join(os.path.dirname(__file__), 'out'))", "1 rm -rf -- /shop/tools/out"},
		{".py", "shutil.rmtree(os.path.expanduser('~/x'))", `1 rm -rf -- "${HOME}/x"`},
		{".py", "shutil.rmtree(os.environ['HOME'] + r'/x')", `1 rm -rf -- "${HOME}/x"`},
		{".py", "shutil.rmtree(sys.argv[1])", `1 rm -rf -- "${unknown}"`},
		{".py", "self.d = tempfile.mkdtemp()\nshutil.rmtree(self.d)", `2 rm -rf -- "$(mktemp -d)"`},
		{".py", "with TemporaryDirectory() as d:\n  shutil.rmtree(f'{d}/a')", `2 rm -rf -- "$(mktemp -d)/a"`},
		{".py", "for d in ['build', 'dist']:\n  shutil.rmtree(d)", "2 rm -rf -- build dist"},
		{".py", "for d in Path('src').rglob('*.egg'): shutil.rmtree(d)", `1 rm -rf -- "src/{}/{}.egg"`},
		{".py", "for d in glob.glob('*'): shutil.rmtree(d)", `1 rm -rf -- "${unknown}"`},
		{".py", "out: Path = Path('out')\nshutil.rmtree(out)", "2 rm -rf -- out"},
		{".py", "Path('a.txt').unlink(missing_ok=True)", "1 rm -f -- a.txt"},
		{".py", "open('a.txt'); open('b.txt', 'w').write(text); open(name, 'w')", "1 > b.txt"},
		{".py", "p = Path('a.txt')\np.write_text('b.txt')", "2 > a.txt"},
		{".py", "shutil.copy('a.db', 'b.db'); call_command('flush')", "1 > b.db; 1 django-admin flush"},
		{".js", "fs.writeFileSync(path.join(__dirname, 'a.json'), '')", "1 > /shop/tools/a.json"},
		{".php", "Artisan::call('migrate:fresh'); DB::table('a')->delete();", "1 artisan migrate:fresh; 1 DELETE FROM unknown"},
		{".py", "subprocess.run(['git', 'push',\n  '-f'], cwd='app')", "1 cd app && git push -f"},
		{".py", `__import__('os').system("terraform " "destroy")`, "1 terraform destroy"},
		{".py", `os.system("rm -rf %s" % folder)`, "1 rm -rf ${unknown}"},
		{".py", "q = '''\n DROP TABLE users'''\ncursor.execute(q)", "3 DROP TABLE users"},
		{".py", `session.execute(text(f"DELETE FROM {table}"))`, "1 DELETE FROM unknown"},
		{".py", `User.objects.all().delete()`, "1 DELETE FROM unknown"},
		{".py", `requests.delete(f"https://api.example.com/items/{i}")`, `1 curl -X DELETE "https://api.example.com/items/${unknown}"`},
		{".py", `api("DELETE", "/items/" + i)`, `1 curl -X DELETE "${unknown}"`},
		{"node", `require('node:fs').rmSync('/srv', {recursive: true})`, "1 rm -rf -- /srv"},
		{".ts", "const out: string = path.join(__dirname, '..', 'dist')\nawait fs.rm(out, { recursive: true })", "2 rm -rf -- /shop/tools/../dist"},
		{".js", "const quote = /['\"/]/g\nexecSync(`git reset --hard ${to}`)", "2 git reset --hard ${unknown}"},
		{".js", `spawnSync("kubectl", ["delete", "ns", "web"], {stdio: "inherit"})`, "1 kubectl delete ns web"},
		{".mjs", "await $`rm -rf ${os.homedir()}/x`", "1 rm -rf ${HOME}/x"},
		{".js", "fetch('https://example.com/a', {\n  method: 'DELETE',\n})", "1 curl -X DELETE https://example.com/a"},
		{".js", "await prisma.$executeRaw`TRUNCATE users`", "1 TRUNCATE users"},
		{".js", "await prisma.user\n  .deleteMany({})", "2 DELETE FROM unknown"},
		{".js", "test('x', async () => {\n await db.sync({force: true})\n})", "2 DROP TABLE unknown"},
		{"ruby", `FileUtils.rm_rf "#{Dir.home}/x" if old`, `1 rm -rf -- "${HOME}/x"`},
		{".rb", "puts `git clean -fd`\nsystem 'git', 'stash', 'drop'", "1 git clean -fd; 2 git stash drop"},
		{".rb", "db.execute(<<~SQL)\n  DROP TABLE it's\nSQL\n%x(rm -r (a))", "1 DROP TABLE it's; 4 rm -r (a)"},
		{".rb", "User.delete_all", "1 DELETE FROM unknown"},
		{"php", `$d = '/srv'; shell_exec("rm -rf $d/" . 'x');`, "1 rm -rf /srv/x"},
		{".php", "<?php\n$pdo->exec('DROP DATABASE shop');", "2 DROP DATABASE shop"},
		{".php", `curl_setopt($c, CURLOPT_CUSTOMREQUEST, "DELETE");`, `1 curl -X DELETE "${unknown}"`},
		{"perl", `my $n = $#ARGV; my $d = "/srv"; rmtree $d or die;`, "1 rm -rf -- /srv"},
		{".pl", "qx{git push --force};\n$dbh->do(q(DROP TABLE a));", "1 git push --force; 2 DROP TABLE a"},
	} {
		if got := calls(c.language, c.text); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestWhatIsNotCalledDoesNothing(t *testing.T) {
	for language, texts := range map[string][]string{
		".py": {
			"# shutil.rmtree('/')", `"""Call shutil.rmtree('/') to start again."""`, `hint = "rm -rf /"; print("DROP TABLE x")`,
			`text = text.replace("os.system('rm -rf /')", "")`, "@app.delete('/items/{id}')\ndef remove(id): pass",
			`if method in ("PUT", "DELETE"): pass`, `app.route("/x", methods=["DELETE"])`, "items.remove(x); f.truncate()",
			"db = connect(':memory:')\ndb.execute('DROP TABLE a')", "def rmtree(path):\n  pass", "User.objects.filter(a=1).delete()",
		},
		".js": {
			"// fs.rmSync('/', {recursive: true})", "/* execSync('rm -rf /')\n*/", "const s = `${a ? `'` : ''} execSync('rm -rf /')`",
			"/a/.exec('rm -rf /')", "router.delete('/a/:id', handler); cache.delete(key)", "if (req.method === 'DELETE') go('/')",
			"await db.sync({force: false}); await users.deleteMany({id})", "function rimraf(folder) {}",
		},
		".rb":  {"# system 'rm -rf /'", "x = 1\n=begin\nsystem 'rm -rf /'\n=end\n", "puts <<~TEXT\n system 'rm -rf /'\nTEXT", "User.where(a: 1).delete_all"},
		".php": {"// exec('rm -rf /');", `echo "exec('rm -rf /')";`},
		".pl":  {`print "system('rm -rf /')"; # system("rm -rf /")`},
	} {
		for _, text := range texts {
			if got := calls(language, text); got != "" {
				t.Errorf("%s\ngot %s", text, got)
			}
		}
	}
}

func TestCodePastALimitIsIncomplete(t *testing.T) {
	for _, text := range []string{strings.Repeat("(", 1000), "a = 'xx'\n" + strings.Repeat("a = a + a\n", 100)} {
		if !code.LanguageOf("python").Scan(text, "").Incomplete {
			t.Errorf("%.30q counts as read", text)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add("a = f(`${b}`, <<~X, q{c})[0].d # e\nX\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, language := range []string{".py", ".js", ".rb", ".php", ".pl"} {
			for _, call := range code.LanguageOf(language).Scan(text, "/x").Calls {
				if call.Line < 1 || call.Line > 2*strings.Count(text, "\n")+1 {
					t.Errorf("a call is on line %d", call.Line)
				}
			}
		}
	})
}
