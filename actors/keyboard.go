package actors

import (
	"bufio"
	"io"
	"strings"
	"sync"
)

// keyboard reads the terminal's lines. It outlives restarts of the terminal actor,
// because a blocked read cannot be cancelled.
type keyboard struct {
	input io.Reader
	once  sync.Once
}

type typed struct{ line string }

func (k *keyboard) start(terminal address) {
	k.once.Do(func() {
		go func() {
			// The scanner's limit of 64 KiB for a line ends the channel, and decides nothing.
			lines := bufio.NewScanner(k.input)
			for lines.Scan() {
				line := strings.TrimPrefix(lines.Text(), "\uFEFF") // PowerShell puts one in front of what it pipes
				terminal.tell(typed{strings.ToValidUTF8(line, "\uFFFD")})
			}
			terminal.tell(terminalEnded{})
		}()
	})
}
