package journal

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// docs/journal.md describes these bytes. Numbers are little-endian.
const (
	fileMagic      = "PROCEED-MCP\n"
	previewMagic   = "PROCEEDJ"
	fileHeaderSize = len(fileMagic) + 4

	// batchMagic cannot occur in UTF-8, so no text in a payload can pass for a batch.
	batchMagic       = "\xff\xfe\xfdB"
	batchHeaderSize  = 24
	recordHeaderSize = 25
)

// Version is the format that this program writes. It reads every earlier one, whose framing is the same.
const Version = 2

// Record is one entry. The journal gives no meaning to its parts.
type Record struct {
	Kind    byte
	Key     [16]byte
	Payload []byte
}

func (r Record) size() int { return recordHeaderSize + len(r.Payload) }

type batchHeader struct {
	sequence uint64
	length   int64
	bodySum  uint32
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func fileHeader() []byte { return binary.LittleEndian.AppendUint32([]byte(fileMagic), Version) }

// startBatch empties a buffer and leaves room for the header that finishBatch writes.
func startBatch(buffer []byte) []byte {
	return slices.Grow(buffer[:0], batchHeaderSize)[:batchHeaderSize]
}

func appendRecord(batch []byte, record Record) []byte {
	start := len(batch)
	batch = append(batch, 0, 0, 0, 0)
	batch = binary.LittleEndian.AppendUint32(batch, uint32(len(record.Payload)))
	batch = append(batch, record.Kind)
	batch = append(batch, record.Key[:]...)
	batch = append(batch, record.Payload...)
	binary.LittleEndian.PutUint32(batch[start:], checksum(batch[start+4:]))
	return batch
}

func finishBatch(batch []byte, sequence uint64) []byte {
	body := batch[batchHeaderSize:]
	copy(batch, batchMagic)
	binary.LittleEndian.PutUint64(batch[4:], sequence)
	binary.LittleEndian.PutUint32(batch[12:], uint32(len(body)))
	binary.LittleEndian.PutUint32(batch[16:], checksum(body))
	binary.LittleEndian.PutUint32(batch[20:], checksum(batch[:20]))
	return batch
}

func parseBatchHeader(data []byte) (batchHeader, bool) {
	if len(data) < batchHeaderSize || string(data[:4]) != batchMagic ||
		binary.LittleEndian.Uint32(data[20:]) != checksum(data[:20]) {
		return batchHeader{}, false
	}
	return batchHeader{
		sequence: binary.LittleEndian.Uint64(data[4:]),
		length:   int64(binary.LittleEndian.Uint32(data[12:])),
		bodySum:  binary.LittleEndian.Uint32(data[16:]),
	}, true
}

func recordSize(header []byte) int64 {
	return recordHeaderSize + int64(binary.LittleEndian.Uint32(header[4:]))
}

// parseRecord reads the record that data starts with. Its payload points into data.
func parseRecord(data []byte) (Record, bool) {
	if len(data) < recordHeaderSize || recordSize(data) > int64(len(data)) {
		return Record{}, false
	}
	return Record{Kind: data[8], Key: [16]byte(data[9:]), Payload: data[recordHeaderSize:recordSize(data)]}, true
}

func recordIntact(frame []byte) bool { return binary.LittleEndian.Uint32(frame) == checksum(frame[4:]) }
