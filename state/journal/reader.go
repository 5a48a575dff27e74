package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"sync/atomic"
)

// Reader reads a journal and never changes it.
type Reader struct {
	file File
	path string
	size atomic.Int64
	// version is known once Scan has begun.
	version uint32
	// kept is the part of the file that a buffered reader holds between reads.
	kept *window
}

// Visit receives a record and its offset. The payload is valid only during the call.
type Visit func(offset int64, record Record) error

// Tail is how a journal ends.
type Tail struct {
	// End is the offset after the last whole batch.
	End int64
	// Torn counts the bytes after End: a write that was cut short, or one still under way.
	Torn int64

	batches  uint64
	unsealed bool
}

// OpenReader opens the journal as it is now. It is safe beside a running writer.
func OpenReader(folder Folder) (*Reader, error) { return openReader(folder, os.O_RDONLY) }

func openReader(folder Folder, flag int) (*Reader, error) {
	file, err := folder.Open(Name, flag)
	if err != nil {
		return nil, openFailed(folder.Path(Name), err)
	}
	r := &Reader{file: file, path: folder.Path(Name)}
	size, err := file.Size()
	if err != nil {
		_ = file.Close()
		return nil, openFailed(r.path, err)
	}
	r.size.Store(size)
	return r, nil
}

// Size is the number of bytes that can be read.
func (r *Reader) Size() int64 { return r.size.Load() }

// Version is the format of the file, once it has been scanned.
func (r *Reader) Version() uint32 { return r.version }

// Close releases the file.
func (r *Reader) Close() error { return r.file.Close() }

// Buffered returns a reader of the file as it is now, for one goroutine that reads many neighbouring records.
// A payload is valid until the next Read. Only the original is closed.
func (r *Reader) Buffered() *Reader {
	const readAhead = 16 << 10
	return &Reader{
		file: r.file, path: r.path, version: r.version,
		kept: &window{Reader: r, limit: r.size.Load(), readAhead: readAhead},
	}
}

// Read returns the verified record at an offset that Scan or Append gave. It is safe beside Append.
func (r *Reader) Read(offset int64) (Record, error) {
	const usualRecord = 1024
	view := r.kept
	if view == nil {
		view = &window{Reader: r, limit: r.size.Load(), readAhead: usualRecord}
	}
	header, err := view.at(offset, recordHeaderSize)
	if err != nil {
		return Record{}, err
	}
	if len(header) < recordHeaderSize || recordSize(header) > view.limit-offset {
		return Record{}, r.Damaged(offset, "a record runs past the end of the file")
	}
	frame, err := view.at(offset, recordSize(header))
	if err != nil {
		return Record{}, err
	}
	record, ok := parseRecord(frame)
	if !ok || !recordIntact(frame) {
		return Record{}, r.Damaged(offset, "a record does not match its checksum")
	}
	return record, nil
}

// Scan verifies every batch and visits its records in order. It holds one batch in memory.
func (r *Reader) Scan(visit Visit) (Tail, error) { return r.ScanFrom(0, visit) }

// ScanFrom is Scan for the batches that start at or after an offset. It verifies nothing before them.
func (r *Reader) ScanFrom(offset int64, visit Visit) (Tail, error) {
	view := &window{Reader: r, limit: r.size.Load(), readAhead: scanChunk}
	if err := view.checkFileHeader(); err != nil {
		return Tail{}, err
	}
	tail := Tail{End: int64(fileHeaderSize)}
	if offset > tail.End {
		start, first, err := view.nextBatch(offset)
		if err != nil {
			return Tail{}, err
		}
		tail.End, tail.batches = start, first.sequence-1
	}
	for tail.End < view.limit {
		body, whole, err := view.batch(tail.End, tail.batches+1)
		if err != nil {
			return Tail{}, err
		}
		if !whole {
			tail.Torn = view.limit - tail.End
			break
		}
		tail.batches++
		tail.unsealed = len(body) > 0
		tail.End += batchHeaderSize
		for len(body) > 0 {
			record, ok := parseRecord(body)
			if !ok {
				return Tail{}, r.Damaged(tail.End, "a record runs past the end of its batch")
			}
			if err := visit(tail.End, record); err != nil {
				return Tail{}, err
			}
			body = body[record.size():]
			tail.End += int64(record.size())
		}
	}
	return tail, nil
}

// scanChunk fits the processor's cache, so a chunk is still there when it is checksummed.
const scanChunk = 256 << 10

// window is the part of the file that is in memory.
type window struct {
	*Reader
	limit, readAhead int64
	start            int64
	data             []byte
}

// at returns length bytes, or fewer at the end of the file. They are valid until the next call.
func (w *window) at(offset, length int64) ([]byte, error) {
	length = min(length, w.limit-offset)
	if length <= 0 {
		return nil, nil
	}
	if offset < w.start || offset+length > w.start+int64(len(w.data)) {
		size := min(max(length, w.readAhead), w.limit-offset)
		if size > int64(cap(w.data)) {
			w.data = make([]byte, size)
		}
		w.start, w.data = offset, w.data[:size]
		if n, err := w.file.ReadAt(w.data, offset); n < len(w.data) {
			return nil, w.failed("read", offset+int64(n), err)
		}
	}
	return w.data[offset-w.start:][:length], nil
}

func (w *window) checkFileHeader() error {
	header, err := w.at(0, int64(fileHeaderSize))
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(header, []byte(previewMagic)):
		return w.foreign("it belongs to the Node preview, whose format this program does not read")
	case len(header) < fileHeaderSize || !bytes.HasPrefix(header, []byte(fileMagic)):
		return w.foreign("it does not start like a proceed-mcp journal")
	}
	w.version = binary.LittleEndian.Uint32(header[len(fileMagic):])
	if w.version == 0 {
		return w.foreign("it does not start like a proceed-mcp journal")
	}
	if w.version > Version {
		return w.Newer(int64(len(fileMagic)),
			fmt.Sprintf("the format is version %d, and this program reads up to version %d", w.version, Version))
	}
	return nil
}

// batch returns the verified body at offset, or reports that the rest of the file is a torn write.
// A batch is synced before the next is begun, so any sign of a later one rules a tear out.
func (w *window) batch(offset int64, sequence uint64) (body []byte, whole bool, err error) {
	raw, err := w.at(offset, batchHeaderSize)
	if err != nil {
		return nil, false, err
	}
	header, ok := parseBatchHeader(raw)
	if !ok {
		return nil, false, w.checkNoBatchAfter(offset)
	}
	if header.sequence != sequence {
		return nil, false, w.Damaged(offset,
			fmt.Sprintf("batch %d stands where batch %d belongs", header.sequence, sequence))
	}
	end := offset + batchHeaderSize + header.length
	if end > w.limit {
		return nil, false, w.checkNoBatchAfter(offset)
	}
	body, err = w.at(offset+batchHeaderSize, header.length)
	switch {
	case err != nil:
		return nil, false, err
	case checksum(body) == header.bodySum:
		return body, true, nil
	case end < w.limit:
		return nil, false, w.Damaged(offset, fmt.Sprintf("batch %d does not match its checksum", sequence))
	default:
		return nil, false, w.checkNoBatchAfter(offset)
	}
}

func (w *window) checkNoBatchAfter(broken int64) error {
	if next, _, err := w.nextBatch(broken + 1); err != nil || next == w.limit {
		return err
	}
	return w.Damaged(broken, "a batch is unreadable, and later ones follow it")
}

// nextBatch finds the first sound batch header at or after an offset. Without one, start is the limit.
func (w *window) nextBatch(offset int64) (start int64, header batchHeader, err error) {
	for ; offset < w.limit; offset += scanChunk {
		// Chunks overlap, so that a header on the boundary is seen whole.
		chunk, err := w.at(offset, scanChunk+batchHeaderSize)
		if err != nil {
			return 0, batchHeader{}, err
		}
		for at := 0; ; at++ {
			i := bytes.Index(chunk[at:], []byte(batchMagic))
			if i < 0 {
				break
			}
			at += i
			if header, ok := parseBatchHeader(chunk[at:]); ok {
				return offset + int64(at), header, nil
			}
		}
	}
	return w.limit, batchHeader{}, nil
}
