package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestNoOptionHidesThePatternOfASearch(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("exact", `
		grep -rn -C 3 TOKEN .
		grep -rn --context 3 TOKEN
		grep -r --max-count 3 TOKEN
		grep -d recurse TOKEN .
		grep -r --binary-files text TOKEN
		rg --hidden --color never TOKEN
		rg --hidden --threads 4 TOKEN .
		rg --hidden -E utf-8 TOKEN`)
	// The secret holds a 2.
	f.WantOffer("read", `
		grep -rn -C 2 TODO .
		grep -r --color TODO .
		grep -r --binary-files text TOKEN src
		rg --hidden --threads 4 TODO`)
}

func TestASearchAsksAboutAFileInAFolderOfSecrets(t *testing.T) {
	f := workspacetest.New(t)
	f.Write(".envs/production/postgres", "PASSWORD=hunter3\n")
	f.Write("src/.aws/credentials", "access_key = hunter4\n")
	f.WantOffer("exact", "grep -r PASSWORD . \n grep -r access_key src \n rg --hidden access_key")
	f.WantOffer("read", "rg PASSWORD \n grep -r PASSWORD src")
}

func TestAPatternThatSpellsAProtectedNameIsNoFile(t *testing.T) {
	f := workspacetest.New(t)
	f.WantOffer("read", `
		find . -type f | grep -v .git/
		ls -a | grep -i .env
		grep -n .env a.txt`)
	f.WantOffer("exact", "grep --exclude-from .env x a.txt \n grep -v x .env \n rg --files .git")
}
