package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"One of ${enum}."`
	// The scripts call back with the line up to the cursor, so they never fall behind the program.
	Line *string `hidden:""`
}

func (c *completionCmd) Run(parsed *kong.Context) error {
	if c.Line == nil {
		_, err := fmt.Print(completionScript(c.Shell))
		return err
	}
	words := strings.Fields(*c.Line + "|") // The mark keeps an empty last word.
	begun := strings.TrimSuffix(words[len(words)-1], "|")
	for _, candidate := range completions(parsed.Model.Node, words[min(1, len(words)-1):len(words)-1], begun) {
		if strings.HasPrefix(candidate, begun) {
			fmt.Println(candidate)
		}
	}
	return nil
}

// completions lists what may follow the typed words. With none, the shell offers files.
func completions(command *kong.Node, typed []string, begun string) (candidates []string) {
	// A default subcommand takes its flags without being named.
	flags := func() []*kong.Flag { return slices.Concat(cmp.Or(command.DefaultCmd, command).AllFlags(true)...) }
	arguments, wantsValue := 0, false
	for _, word := range typed {
		flag := slices.IndexFunc(flags(), func(flag *kong.Flag) bool { return "--"+flag.Name == word })
		child := slices.IndexFunc(command.Children, func(child *kong.Node) bool { return child.Name == word })
		switch {
		case word == "--":
			return nil
		case wantsValue:
			wantsValue = false
		case flag >= 0:
			wantsValue = !flags()[flag].IsBool()
		case child >= 0:
			command = command.Children[child]
		case !strings.HasPrefix(word, "-"):
			arguments++
		}
	}
	switch {
	case wantsValue:
	case strings.HasPrefix(begun, "-"):
		for _, flag := range flags() {
			candidates = append(candidates, "--"+flag.Name)
		}
	case arguments < len(command.Positional) && command.Positional[arguments].Enum != "":
		candidates = command.Positional[arguments].EnumSlice()
	case arguments == 0:
		for _, child := range command.Children {
			if !child.Hidden {
				candidates = append(candidates, child.Name)
			}
		}
	}
	return candidates
}

func completionScript(shell string) string {
	switch shell {
	case "bash":
		return `_proceed_mcp() {
  COMPREPLY=($("$1" completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null))
}
complete -o default -F _proceed_mcp proceed-mcp
`
	case "zsh":
		return `#compdef proceed-mcp
_proceed-mcp() {
  local -a found=($(${~words[1]} completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null))
  if (( $#found )); then compadd -- $found; else _files; fi
}
if [[ $funcstack[1] == _proceed-mcp ]]; then _proceed-mcp; else compdef _proceed-mcp proceed-mcp; fi
`
	case "fish":
		return `function __proceed_mcp
    proceed-mcp completion fish --line=(commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end
complete -c proceed-mcp -f -n 'count (__proceed_mcp) >/dev/null' -a '(__proceed_mcp)'
`
	default:
		return `Register-ArgumentCompleter -Native -CommandName proceed-mcp, proceed-mcp.exe -ScriptBlock {
  param($word, $command, $cursor)
  $length = $cursor - $command.Extent.StartOffset
  $line = $command.Extent.Text.PadRight($length).Substring(0, $length)
  proceed-mcp completion powershell "--line=$line" 2>$null
}
`
	}
}
