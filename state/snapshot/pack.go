package snapshot

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"proceed-mcp/state/journal"
)

// A pack is, in this order, with little-endian numbers:
//
//	contents  one after another
//	table     for each content its SHA-256, and its size in 8 bytes
//	record    the Snapshot as JSON, unless that has been dropped
//	trailer   the lengths of table and record in 4 bytes each, 8 bytes of their SHA-256, and packMagic
const (
	packMagic   = "PRCSNAP1"
	rowSize     = sha256.Size + 8
	trailerSize = 4 + 4 + 8 + len(packMagic)

	// A pack's name is its id and one of these. A snapshot is dropped by renaming it,
	// since others may need its content.
	snapshotSuffix = ".snapshot"
	contentSuffix  = ".content"
	// draftName is the pack that the holder of the lock writes.
	draftName = "draft"
)

// span is where a content lies in its pack.
type span struct {
	hash         Hash
	offset, size int64
}

// pack is what the end of a pack says.
type pack struct {
	id, name string
	size     int64
	table    []span
	record   []byte
}

func (p *pack) dropped() bool { return strings.HasSuffix(p.name, contentSuffix) }

func (p *pack) snapshot() (Snapshot, error) {
	snapshot := Snapshot{ID: p.id}
	if json.Unmarshal(p.record, &snapshot) != nil {
		return Snapshot{}, ErrDamaged
	}
	return snapshot, nil
}

// openPack opens a pack under either of its names.
func (s *Store) openPack(id string) (file journal.File, name string, err error) {
	for _, name = range []string{id + snapshotSuffix, id + contentSuffix} {
		if file, err = s.folder.Open(name, os.O_RDONLY); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, name, err
}

// loadPack returns the pack's id, name and size with ErrDamaged too.
func (s *Store) loadPack(id string) (*pack, error) {
	file, name, err := s.openPack(id)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p := &pack{id: id, name: name}
	if p.size, err = file.Size(); err != nil {
		return nil, err
	}
	return p, p.readEnd(file)
}

func (p *pack) readEnd(file io.ReaderAt) error {
	trailer := make([]byte, trailerSize)
	if p.size < int64(trailerSize) {
		return ErrDamaged
	}
	if _, err := file.ReadAt(trailer, p.size-int64(trailerSize)); err != nil {
		return err
	}
	tableSize, recordSize := int64(binary.LittleEndian.Uint32(trailer)), int64(binary.LittleEndian.Uint32(trailer[4:]))
	start := p.size - int64(trailerSize) - recordSize - tableSize
	if start < 0 || !bytes.HasSuffix(trailer, []byte(packMagic)) {
		return ErrDamaged
	}
	end := make([]byte, tableSize+recordSize)
	if _, err := file.ReadAt(end, start); err != nil {
		return err
	}
	if tableSize%rowSize != 0 || !bytes.Equal(trailer, trailerOf(end, int(tableSize))) {
		return ErrDamaged
	}
	var offset int64
	for rows := end[:tableSize]; len(rows) > 0; rows = rows[rowSize:] {
		size := int64(binary.LittleEndian.Uint64(rows[sha256.Size:]))
		p.table = append(p.table, span{Hash(rows), offset, size})
		offset += size
	}
	p.record = end[tableSize:]
	return nil
}

func trailerOf(tableAndRecord []byte, tableSize int) []byte {
	trailer := binary.LittleEndian.AppendUint32(nil, uint32(tableSize))
	trailer = binary.LittleEndian.AppendUint32(trailer, uint32(len(tableAndRecord)-tableSize))
	sum := sha256.Sum256(tableAndRecord)
	return append(append(trailer, sum[:8]...), packMagic...)
}

// draft is a pack that is being written.
type draft struct {
	out *bufio.Writer
	pack
}

func (d *draft) Write(p []byte) (int, error) {
	n, err := d.out.Write(p)
	d.size += int64(n)
	return n, err
}

// writePack makes a pack durable under a name, whole or not at all. Fill adds the contents, and may set the record.
func (s *Store) writePack(id, suffix string, fill func(*draft) error) (*pack, error) {
	file, err := s.folder.Open(draftName, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return nil, err
	}
	d := &draft{out: bufio.NewWriterSize(io.NewOffsetWriter(file, 0), 64<<10), pack: pack{id: id, name: id + suffix}}
	if err = fill(d); err == nil {
		err = d.finish()
	}
	if err == nil {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = s.folder.Rename(draftName, d.name)
	}
	if err != nil {
		_ = s.folder.Remove(draftName) // This only frees the space.
		return nil, err
	}
	return &d.pack, s.folder.Sync()
}

func (d *draft) setRecord(snapshot Snapshot) (err error) {
	d.record, err = json.Marshal(snapshot, jsontext.AllowInvalidUTF8(true))
	return err
}

func (d *draft) finish() error {
	var end []byte
	for _, content := range d.table {
		end = binary.LittleEndian.AppendUint64(append(end, content.hash[:]...), uint64(content.size))
	}
	end = append(end, d.record...)
	if _, err := d.Write(append(end, trailerOf(end, len(d.table)*rowSize)...)); err != nil {
		return err
	}
	return d.out.Flush()
}

// ReadFunc writes some content. It may be called more than once.
type ReadFunc func(ctx context.Context, to io.Writer) error

// Measure reads content, passes it on, and returns its hash and size.
func Measure(ctx context.Context, to io.Writer, read ReadFunc) (Hash, int64, error) {
	sum, size := sha256.New(), new(counter)
	err := read(ctx, io.MultiWriter(sum, size, to))
	return Hash(sum.Sum(nil)), int64(*size), err
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// in reads the span from its pack, unchecked.
func (s span) in(file io.ReaderAt) ReadFunc {
	return func(ctx context.Context, to io.Writer) error {
		return copyUntil(ctx, to, io.NewSectionReader(file, s.offset, s.size))
	}
}
