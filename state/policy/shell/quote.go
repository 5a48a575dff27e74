package shell

import "strings"

// Quote makes a text one word of a POSIX shell's command line, or of PowerShell's.
func Quote(word string, powerShell bool) string {
	const plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./:"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	apostrophe := `'\''`
	if powerShell {
		apostrophe = `''`
	}
	return "'" + strings.ReplaceAll(word, "'", apostrophe) + "'"
}
