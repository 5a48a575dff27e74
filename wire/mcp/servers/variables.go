package servers

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"proceed-mcp/state/home"
)

// reference matches ${NAME} and $${NAME}. It is compiled on first use, or every hook would pay for that at its start.
var reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\$\{[A-Za-z_]\w*\}`) })

// Variables lists the names that text refers to as ${NAME}.
func Variables(text string) (names []string) {
	substitute(text, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

func expand(field, text string) (string, error) {
	var err error
	text = substitute(text, func(name string) string {
		value, set := os.LookupEnv(name)
		if home.HoldsOurToken(name) {
			err = fmt.Errorf("%s uses ${%s}, which only the broker may hold or get; remove it", field, name)
		} else if !set {
			err = fmt.Errorf("%s uses ${%s}, which is not set; set it in the environment of proceed-mcp", field, name)
		}
		return value
	})
	return text, err
}

// substitute replaces each ${NAME}, and turns $${NAME} into the text ${NAME}.
func substitute(text string, value func(name string) string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "$$") {
			return match[1:]
		}
		return value(match[2 : len(match)-1])
	})
}
