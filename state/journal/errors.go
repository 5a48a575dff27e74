package journal

import (
	"errors"
	"fmt"
	"io/fs"

	"proceed-mcp/state/fault"
)

// startAfresh never suggests a backup or a shorter file: either could reopen a request that was decided.
const startAfresh = "move the state folder aside to keep it, " +
	"run `proceed-mcp setup` or `proceed-mcp serve` for a new one, and pair again"

// Damaged is the error for bytes that no crash explains.
func (r *Reader) Damaged(offset int64, cause string) error {
	return fault.New(fault.StorageFailure,
		"read %s: damaged at byte %d: %s; "+
			"the file is untouched, and cutting it or restoring an older copy could reopen a decided request, so %s",
		r.path, offset, cause, startAfresh)
}

// Newer is the error for sound bytes that this program does not understand. Guessing could approve what must not be.
func (r *Reader) Newer(offset int64, cause string) error {
	return fault.New(fault.StorageFailure,
		"read %s at byte %d: written by a newer version: %s; the file is untouched; upgrade proceed-mcp, or %s", r.path,
		offset, cause, startAfresh)
}

func (r *Reader) foreign(cause string) error {
	return fault.New(fault.StorageFailure, "read %s at byte 0: %s; the file is untouched; %s",
		r.path, cause, startAfresh)
}

func (r *Reader) failed(operation string, offset int64, err error) error {
	return failed(fmt.Sprintf("%s %s at byte %d", operation, r.path, offset), err)
}

func failed(operation string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fault.New(fault.StorageFailure,
		"%s: %v; check the disk, its free space and the file's owner, then try again", operation, err)
}

func openFailed(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.StorageFailure,
			"open %s: the journal is missing; put it back if it was moved, or else %s", path, startAfresh)
	}
	return failed("open "+path, err)
}
