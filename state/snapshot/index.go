package snapshot

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"os"
	"time"
)

// The index spares Take from opening every pack. It starts with the time of the last expiry and the size of the store,
// in 8 bytes each, and the id of the newest snapshot.
// Then, for each content, come the start of its hash and the id of a pack that has it.
//
// It is only a hint, so it is never synced: the pack's own table and bytes are checked before they are relied on,
// and each expiry writes it anew. It names a pack only once that is durable.
const (
	indexName       = "index"
	indexHeaderSize = 8 + 8 + idSize
	idSize          = 4
	hintSize        = 8 + idSize
)

type hashStart [8]byte

func (h Hash) start() hashStart { return hashStart(h[:]) }

type indexHeader struct {
	expired time.Time
	size    int64
	newest  string
}

func (h indexHeader) encode() []byte {
	header := make([]byte, indexHeaderSize)
	binary.LittleEndian.PutUint64(header, uint64(h.expired.Unix()))
	binary.LittleEndian.PutUint64(header[8:], uint64(h.size))
	_, _ = hex.Decode(header[16:], []byte(h.newest))
	return header
}

// readIndexHeader gives zeros if there is no index, which makes an expiry due.
func (s *Store) readIndexHeader() indexHeader {
	header := make([]byte, indexHeaderSize)
	if file, err := s.folder.Open(indexName, os.O_RDONLY); err == nil {
		_, _ = file.ReadAt(header, 0)
		_ = file.Close()
	}
	return indexHeader{
		expired: time.Unix(int64(binary.LittleEndian.Uint64(header)), 0),
		size:    int64(binary.LittleEndian.Uint64(header[8:])),
		newest:  hex.EncodeToString(header[16:]),
	}
}

// readHints lists the packs that may have each wanted content.
func (s *Store) readHints(wanted func(hashStart) bool) map[hashStart][]string {
	hints := map[hashStart][]string{}
	file, err := s.folder.Open(indexName, os.O_RDONLY)
	if err != nil {
		return hints
	}
	defer file.Close()
	block := make([]byte, 4096*hintSize)
	for offset := int64(indexHeaderSize); err == nil; offset += int64(len(block)) {
		var n int
		n, err = file.ReadAt(block, offset)
		for rest := block[:n]; len(rest) >= hintSize; rest = rest[hintSize:] {
			if start := hashStart(rest); wanted(start) {
				hints[start] = append(hints[start], hex.EncodeToString(rest[len(start):hintSize]))
			}
		}
	}
	return hints
}

// addToIndex adds packs, and their sizes to the header's. With os.O_TRUNC it starts afresh.
func (s *Store) addToIndex(flag int, header indexHeader, packs ...*pack) error {
	var hints []byte
	for _, p := range packs {
		header.size += p.size
		id, _ := hex.DecodeString(p.id) // No other name is taken for a pack's.
		for _, content := range p.table {
			hints = append(append(hints, content.hash[:len(hashStart{})]...), id...)
		}
	}
	file, err := s.folder.Open(indexName, os.O_WRONLY|os.O_CREATE|flag)
	if err != nil {
		return err
	}
	size, err := file.Size()
	if err == nil {
		// A hint that was cut short is overwritten.
		whole := max(size-indexHeaderSize, 0) / hintSize
		_, err = file.WriteAt(hints, indexHeaderSize+whole*hintSize)
	}
	if err == nil {
		_, err = file.WriteAt(header.encode(), 0)
	}
	return errors.Join(err, file.Close())
}

// ValidID reports whether a text has the form of an id.
func ValidID(id string) bool {
	decoded, err := hex.DecodeString(id)
	return err == nil && len(decoded) == idSize && hex.EncodeToString(decoded) == id
}
