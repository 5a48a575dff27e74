package connect

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// The backups of a file are <name>.bak, <name>.2.bak and so on. The newest has the highest number.

func backupName(path string, number int) string {
	if number == 1 {
		return path + ".bak"
	}
	return fmt.Sprintf("%s.%d.bak", path, number)
}

// backupNumbers starts with the newest.
func backupNumbers(path string) (numbers []int) {
	base := filepath.Base(path)
	entries, _ := os.ReadDir(filepath.Dir(path)) // A folder that cannot be listed has no backups to offer.
	for _, entry := range entries {
		digits, _, _ := strings.Cut(strings.TrimPrefix(entry.Name(), base+"."), ".")
		number, _ := strconv.Atoi(digits)
		number = max(number, 1)
		if entry.Name() == backupName(base, number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers
}

func backupsOf(path string) (paths []string) {
	for _, number := range backupNumbers(path) {
		paths = append(paths, backupName(path, number))
	}
	return paths
}

// nextBackup never names an earlier backup.
func nextBackup(path string) string {
	number := append(backupNumbers(path), 0)[0] + 1
	for Exists(backupName(path, number)) {
		number++
	}
	return backupName(path, number)
}

// backupMode is private, since these files hold other servers' secrets.
const backupMode = 0o600

// removeBackup spares a file that is not private. Another program has saved it over ours, as sed -i.bak does.
func removeBackup(path string) {
	if info, err := os.Lstat(path); err == nil && (info.Mode() == backupMode || runtime.GOOS == "windows") {
		_ = os.Remove(path) // The change itself is made.
	}
}
