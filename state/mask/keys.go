package mask

import "strings"

// A key that is known by its shape alone is masked only at these lengths.
const (
	minKey = 16
	maxKey = 256
	maxJWT = 4096
)

// knownKey matches a secret that needs no name, and that starts in the word text[start:end].
func knownKey(text string, start, end int) (Range, bool) {
	if end-start > minKey {
		if key, ok := prefixedKey(text, start, end); ok {
			return key, true
		}
	}
	switch {
	case strings.HasPrefix(text[start:end], "eyJ"):
		return webToken(text, start)
	case byteAt(text, end) == ':' && is(text[end-1], digit):
		return botToken(text, start, end)
	}
	return Range{}, false
}

var keyPrefixes = [...]string{
	"sk-ant-", "sk-proj-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_",
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
	"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-",
	"AKIA", "ASIA", "AIza", "GOCSPX-", "npm_", "pypi-", "hf_", "gsk_", "xai-", "pplx-", "r8_",
	"dop_v1_", "dckr_pat_", "shpat_", "sbp_", "lin_api_", "ntn_", "tskey-", "pmcp_",
}

func prefixedKey(text string, start, end int) (Range, bool) {
	for _, prefix := range keyPrefixes {
		if prefix[0] == text[start] && strings.HasPrefix(text[start:end], prefix) {
			body := text[start+len(prefix) : end]
			return Range{end - len(body), end},
				len(body) >= minKey && len(body) <= maxKey && looksRandom(body) && !inPath(text, start, end)
		}
	}
	return Range{}, false
}

// botToken matches a Telegram bot's id, a colon and its secret, alone or in a Bot API address.
func botToken(text string, start, end int) (Range, bool) {
	const minID, minSecret, maxSecret = 5, 30, 64
	name := text[start:max(start, skipBack(text, end, digit))]
	if end-start-len(name) < minID {
		return Range{}, false
	}
	s := Range{end + 1, skip(text, end+1, wordByte)}
	return s, s.End-s.Start >= minSecret && s.End-s.Start <= maxSecret && looksRandom(text[s.Start:s.End]) &&
		(name == "bot" || !inPath(text, start, s.End))
}

// webToken matches the three parts of a JSON Web Token.
func webToken(text string, start int) (Range, bool) {
	if start > 0 && text[start-1] == '.' {
		return Range{}, false
	}
	token := strings.TrimRight(text[start:skip(text, start, wordByte|dot)], ".")
	end := start + len(token)
	return Range{start + len("eyJ"), end}, isWebToken(token) && !inPath(text, start, end)
}

func isWebToken(token string) bool {
	return len(token) <= maxJWT && strings.HasPrefix(token, "eyJ") && strings.Contains(token, ".eyJ") &&
		strings.Count(token, ".") == 2 && looksRandom(token)
}

// inPath reports whether text[start:end] is part of a path, a file name or a host name.
func inPath(text string, start, end int) bool {
	before, after := text[:start], text[end:]
	if strings.HasSuffix(before, "://") && (strings.HasPrefix(after, "@") || strings.HasPrefix(after, ":")) {
		return false // the user of a URL
	}
	return start > 0 && strings.IndexByte(`/\.~`, text[start-1]) >= 0 || continuesPath(after)
}

func continuesPath(after string) bool {
	switch {
	case strings.HasPrefix(after, "/"):
		return true
	case len(after) < 2:
		return false
	case after[0] == '\\':
		return strings.IndexByte("\"'nrt \n", after[1]) < 0
	default:
		return after[0] == '.' && is(after[1], alphanumeric)
	}
}
