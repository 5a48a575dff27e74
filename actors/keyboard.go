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

const maxLineBytes = 64 << 10

type (
	typed        struct{ line string }
	typedTooMuch struct{}
)

func (k *keyboard) start(terminal address) { k.once.Do(func() { go k.read(terminal) }) }

func (k *keyboard) read(terminal address) {
	lines, tooLong := bufio.NewReaderSize(k.input, maxLineBytes), false
	for line, more, err := lines.ReadLine(); err == nil; line, more, err = lines.ReadLine() {
		switch {
		case more:
		case tooLong:
			terminal.tell(typedTooMuch{})
		default:
			text := strings.TrimPrefix(string(line), "\uFEFF") // PowerShell puts one in front of what it pipes
			terminal.tell(typed{strings.ToValidUTF8(text, "\uFFFD")})
		}
		tooLong = more
	}
	terminal.tell(terminalEnded{})
}
