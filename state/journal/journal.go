// Package journal is an append-only file of checksummed batches.
// A batch is durable before the next is begun, so a crash can tear only the last.
package journal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"

	"proceed-mcp/state/fault"
)

const (
	// Name is the journal's file in its folder.
	Name = "journal.log"
	// TornPrefix starts the name of a file that holds a torn write.
	TornPrefix = "journal.torn-"
)

// Journal is a journal open for writing. It takes one writer, and any number of calls to Read.
type Journal struct {
	*Reader
	// SetAside tells the person about a torn write that Open removed, or is empty.
	SetAside string

	folder   Folder
	batches  uint64
	unsealed bool
	broken   error
}

// Create makes an empty journal, in place of any that is there.
func Create(folder Folder) error {
	if err := Replace(folder, Name, Bytes(fileHeader())); err != nil {
		return failed("create "+folder.Path(Name), err)
	}
	return nil
}

// Open lets replay scan the journal, then sets a torn write aside and makes the rest durable and sealed.
// If replay fails, nothing is changed.
func Open(folder Folder, replay func(*Reader) (Tail, error)) (*Journal, error) {
	reader, err := openReader(folder, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	j := &Journal{Reader: reader, folder: folder}
	tail, err := replay(reader)
	if err == nil {
		err = j.resume(tail)
	}
	if err != nil {
		_ = reader.Close()
		return nil, err
	}
	return j, nil
}

func (j *Journal) resume(tail Tail) error {
	j.batches, j.unsealed = tail.batches, tail.unsealed
	if tail.Torn > 0 {
		if err := j.setAside(tail); err != nil {
			return j.failed("set aside the torn end of", tail.End, err)
		}
	}
	j.size.Store(tail.End)
	_ = j.folder.Remove(draftName(Name)) // an interrupted rewrite leaves one
	// A killed writer leaves data that can be read but would not survive a power cut.
	if err := errors.Join(j.file.Sync(), j.folder.Sync()); err != nil {
		return j.failed("sync", tail.End, err)
	}
	return j.Seal()
}

func (j *Journal) setAside(tail Tail) error {
	copyTorn := func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(j.file, tail.End, tail.Torn))
		return err
	}
	// Named by content, so that a repeated recovery reuses its file and another tear never overwrites it.
	sum := crc32.NewIEEE()
	if err := copyTorn(sum); err != nil {
		return err
	}
	name := fmt.Sprintf("%s%d-%08x", TornPrefix, tail.End, sum.Sum32())
	if err := Put(j.folder, name, copyTorn); err != nil {
		return err
	}
	j.SetAside = fmt.Sprintf("the last write to %s was cut short at byte %d; its %d bytes are set aside in %s", j.path,
		tail.End, tail.Torn, j.folder.Path(name))
	return j.file.Truncate(tail.End)
}

// Append writes records as one batch, which is durable on return, and gives their offsets.
// After one failure every call fails, because the disk's state is then unknown.
func (j *Journal) Append(records []Record) ([]int64, error) {
	if j.broken != nil {
		return nil, j.broken
	}
	start, size := j.size.Load(), int64(batchHeaderSize)
	offsets := make([]int64, len(records))
	for i, record := range records {
		offsets[i] = start + size
		size += int64(record.size())
	}
	if size > math.MaxUint32 {
		return nil, j.fail("write", errors.New("the batch is over 4 GiB"))
	}
	batch := startBatch(make([]byte, 0, size))
	for _, record := range records {
		batch = appendRecord(batch, record)
	}
	if _, err := j.file.WriteAt(finishBatch(batch, j.batches+1), start); err != nil {
		return nil, j.fail("write", err)
	}
	if err := j.file.Sync(); err != nil {
		return nil, j.fail("sync", err)
	}
	j.batches++
	j.unsealed = len(records) > 0
	j.size.Store(start + size)
	return offsets, nil
}

func (j *Journal) fail(operation string, err error) error {
	// After a failed sync Linux keeps the pages readable and never writes them. The next start must not trust them.
	_ = j.file.Truncate(j.size.Load())
	j.broken = j.failed(operation, j.size.Load(), err)
	return j.broken
}

// Seal writes an empty batch after the last one, so that later damage to that one cannot pass for a tear.
func (j *Journal) Seal() error {
	if !j.unsealed {
		return j.broken
	}
	_, err := j.Append(nil)
	return err
}

// Close seals the journal and releases the file. It does nothing if the file is released already.
func (j *Journal) Close() error {
	if errors.Is(j.broken, errReleased) {
		return nil
	}
	defer j.release()
	return j.Seal()
}

var errReleased = fault.New(fault.StorageFailure, "the journal is closed")

func (j *Journal) release() {
	if !errors.Is(j.broken, errReleased) {
		j.broken = errReleased
		_ = j.Reader.Close() // all that was acknowledged is synced
	}
}
