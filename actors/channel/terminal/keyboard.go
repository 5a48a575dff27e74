package terminal

import (
	"bufio"
	"io"
	"strings"
	"sync"

	"proceed-mcp/actors/runtime"
)

// keyboard reads the terminal's lines. It outlives restarts of the terminal actor,
// because a blocked read cannot be cancelled.
type keyboard struct {
	input io.Reader
	once  sync.Once
}

const maxLineBytes = 64 << 10

type (
	// typed is a line.
	// The next is read once handled is closed, so acts take effect in order, and a flood waits outside.
	typed struct {
		line    string
		handled chan<- struct{}
	}
	typedTooMuch struct{}
	inputEnded   struct{}
)

func (k *keyboard) start(terminal runtime.Address) { k.once.Do(func() { go k.read(terminal) }) }

func (k *keyboard) read(terminal runtime.Address) {
	lines, tooLong := bufio.NewReaderSize(k.input, maxLineBytes), false
	for line, more, err := lines.ReadLine(); err == nil; line, more, err = lines.ReadLine() {
		switch {
		case more:
		case tooLong:
			terminal.Tell(typedTooMuch{})
		default:
			text := strings.TrimPrefix(string(line), "\uFEFF") // PowerShell puts one in front of what it pipes
			handled := make(chan struct{})
			terminal.Tell(typed{strings.ToValidUTF8(text, "\uFFFD"), handled})
			<-handled
		}
		tooLong = more
	}
	terminal.Tell(inputEnded{})
}
