package card_test

import (
	"strings"
	"testing"

	"proceed-mcp/wire/card"
)

func TestOrdinaryTextReadsAsTyped(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"markup":           "echo `id` a_b *[x]( </pre> &amp;",
		"shell":            `grep -E '\bfoo\.\d+' a\ b \` + "\n  && printf '%s\\n' \\\\",
		"windows":          `del C:\users\u1234\new\tmp \\server\share\`,
		"json escapes":     `{"a":"\u200b\n"}`,
		"blank lines":      "\n a\n\n \nb\n",
		"diff":             "@@ -1 +1 @@\n-a\n+b\n \n",
		"accents":          "Déployer\u00a0? Tiếng Việt, e\u0301, «\u202foui\u202f»",
		"persian":          "می\u200cخواهم فایل\u200cها را حذف کنم",
		"hebrew":           "לִמְחוֹק את הקובץ?",
		"hindi":            "क्\u200dष हिन्दी",
		"sinhala":          "ශ්\u200dරී ලංකා",
		"malayalam":        "അവന്\u200d വന്നു",
		"thai":             "ลบไฟล์ทั้งหมดที่นี่",
		"burmese":          "မြှော်လင့်",
		"japanese":         "葛\U000E0100城\u3000削除",
		"family":           "👨\u200d👩\u200d👧\u200d👦",
		"skin tone":        "🧑🏽\u200d💻",
		"styled sequences": "❤\ufe0f\u200d🔥 🏳\ufe0f\u200d🌈 🙂\u200d↔\ufe0f ⚠\ufe0f ℹ\ufe0f ©\ufe0f",
		"keycap":           "1\ufe0f\u20e3 #\ufe0f\u20e3",
		"flags":            "🇺🇦 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F 🏴\u200d☠\ufe0f",
		"new emoji":        "\U0001FAE9",
	} {
		if got := card.Escape(text); got != text {
			t.Errorf("%s: %+q shows as %+q", name, text, got)
		}
	}
}

func TestWhatCannotBeSeenIsEscaped(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a\u200bb":                  `a\u{200B}b`,
		"a\u202eb\u2066":            `a\u{202E}b\u{2066}`,
		"\x1b[2J\x00\x7f\u009b":     `\u{001B}[2J\u{0000}\u{007F}\u{009B}`,
		"a\tb":                      `a\u{0009}b`,
		"+\t\treturn":               "+⇥⇥return",
		"safe\rrm":                  `safe\u{000D}rm`,
		"a\r\nb":                    "a␍\nb",
		"a\u2028b\u0085":            `a\u{2028}b\u{0085}`,
		"a\u030a\u0333\u033f":       `a\u{030A}\u{0333}\u{033F}`,
		"\u200e\u200f\u061c":        `\u{200E}\u{200F}\u{061C}`,
		"rm\u00a0-rf\u3000/":        `rm\u{00A0}-rf\u{3000}/`,
		"a\u3164\u2800\u034f\u00ad": `a\u{3164}\u{2800}\u{034F}\u{00AD}`,
		"\ufeffa\ue000\U0010FFFF":   `\u{FEFF}a\u{E000}\u{10FFFF}`,
		"a\u200db\u200cc\ufe0f":     `a\u{200D}b\u{200C}c\u{FE0F}`,
		"😀\ufe0f\ufe0f\ufe01":       "😀\ufe0f" + `\u{FE0F}\u{FE01}`,
		"ی\u200c\u200cخ":            `ی\u{200C}\u{200C}خ`,
		"🏴\U000E0072\U000E006D":     `🏴\u{E0072}\u{E006D}`,
		";\u0338":                   `;\u{0338}`,
		"rm a \\ \nb ":              "rm a \\\\u{0020}\nb\\u{0020}",
		" \n":                       " " + `\u{000A}`,
		"\xff":                      `\u{FFFD}`,

		"a" + strings.Repeat("\u0301", 8): "a" + strings.Repeat("\u0301", 6) + `\u{0301}\u{0301}`,

		// Look-alikes of our own signs.
		`\u{200B}`: `\u{005C}u{200B}`,
		"⇥␍↵▒":     `\u{21E5}\u{240D}\u{21B5}\u{2592}`,
	} {
		if got := card.Escape(text); got != want {
			t.Errorf("%+q shows as %q, want %q", text, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text  string
		width int
		want  string
	}{
		{"ls\nrm", 10, "ls↵rm"},
		{"абвгд", 5, "абвгд"},
		{"абвгде", 5, "абвг…"},
		{"ab\u200bcdefghij", 4, "ab…"},
		{"ab\u200bcdefghij", 10, "ab…"},
		{"ab\u200bcdefghij", 11, `ab\u{200B}…`},
		{"sk-" + madeUp, 6, "sk-▒▒…"},
		{"abc", 1, "…"},
		{"abc", 0, ""},
	} {
		if got := card.Line(c.text, c.width); got != c.want {
			t.Errorf("Line(%q, %d) = %q, want %q", c.text, c.width, got, c.want)
		}
	}
}
