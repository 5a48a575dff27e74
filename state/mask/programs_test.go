package mask_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"proceed-mcp/state/mask"
	"proceed-mcp/state/policy/programs"
)

func TestWhatProgramFilesSayOfPasswords(t *testing.T) {
	t.Parallel()
	files, err := os.ReadDir("../policy/programs/files")
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, file := range files {
		text, err := os.ReadFile("../policy/programs/files/" + file.Name())
		if err != nil {
			t.Fatal(err)
		}
		names, _, _ := strings.Cut(strings.TrimPrefix(string(text), `names = "`), `"`)
		for name := range strings.FieldsSeq(names) {
			masked, shown := passwordExamples(t, programs.Lookup(name))
			for _, arguments := range masked {
				wantShown(t, name+arguments, name+strings.Replace(arguments, "hunter22", mask.Sign, 1))
				checked++
			}
			for _, arguments := range shown {
				wantShown(t, name+arguments, name+arguments)
			}
		}
	}
	if checked == 0 {
		t.Error("no file says anything of passwords")
	}
}

// passwordExamples returns arguments in which hunter22 must be masked, and others in which it must not be.
func passwordExamples(t *testing.T, p *programs.Program) (masked, shown []string) {
	for option := range strings.FieldsSeq(p.SecretOptions) {
		masked = append(masked, strings.Replace(" "+option+" hunter22", "* ", "", 1))
	}
	for option := range strings.FieldsSeq(p.LoginOptions) {
		masked = append(masked, " "+option+" me:hunter22")
	}
	for option := range strings.FieldsSeq(p.PromptOptions) {
		shown = append(shown, " "+option+" shop")
	}
	for _, use := range p.Secret {
		if len(use.Match) == 0 || len(use.NotMatch) == 0 {
			t.Errorf("%s.toml: the secret entry %q needs examples in match and in not_match", p.File, use.Words)
		}
		for i, example := range slices.Concat(use.Match, use.NotMatch) {
			_, arguments, _ := strings.Cut(example, " ")
			if i < len(use.Match) {
				masked = append(masked, " "+arguments)
			} else {
				shown = append(shown, " "+arguments)
			}
		}
	}
	return masked, shown
}
