package textfile

import (
	"io"
	"os"
)

// ReadStart returns the start of a regular file, or nothing. Opening a named pipe would block.
func ReadStart(name string, limit int64) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, limit)) // What was read is all there is to go by.
	return string(start)
}
