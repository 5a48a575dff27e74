package workspace

import (
	"io"
	"io/fs"
	"os"

	"proceed-mcp/state/textfile"
)

// ReadText implements judge.Disk.
func (d *disk) ReadText(file string, limit int) (string, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", fs.ErrNotExist
	}
	opened, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer opened.Close()
	text, err := io.ReadAll(io.LimitReader(textfile.NewReader(opened), int64(limit)))
	return string(text), err
}

// TempFolder implements shell.Disk.
func (d *disk) TempFolder() string { return append(d.tempRoots(), "/tmp")[0] }
