package journal

import (
	"io"

	"proceed-mcp/state/fault"
)

// Rewrite closes the journal and atomically replaces it with one of the current version.
// keep accepts or drops each record, and may change it. An error from keep is returned as it is, and changes nothing.
// last, unless it is nil, then gives the records to add.
func (j *Journal) Rewrite(keep func(offset int64, record *Record) (bool, error), last func() []Record) error {
	defer j.release()
	var stopped error
	err := Replace(j.folder, Name, func(w io.Writer) error {
		out := batchWriter{w: w, batch: startBatch(nil)}
		_, out.err = w.Write(fileHeader())
		_, err := j.Scan(func(offset int64, record Record) error {
			var kept bool
			kept, stopped = keep(offset, &record)
			if stopped != nil || !kept {
				return stopped
			}
			return out.add(record)
		})
		if err != nil {
			return err
		}
		if last != nil {
			for _, record := range last() {
				_ = out.add(record) // seal reports an error
			}
		}
		j.release() // Windows cannot replace a file that is open
		return out.seal()
	})
	if err == nil || stopped != nil || fault.Is(err, fault.StorageFailure) {
		return err
	}
	return failed("rewrite "+j.path, err)
}

// batchWriter packs records into batches with no sync between them, for a file that is not yet the journal.
type batchWriter struct {
	w       io.Writer
	batch   []byte
	batches uint64
	err     error
}

func (b *batchWriter) add(record Record) error {
	b.batch = appendRecord(b.batch, record)
	if len(b.batch) >= scanChunk/4 {
		b.flush()
	}
	return b.err
}

func (b *batchWriter) seal() error {
	if len(b.batch) > batchHeaderSize {
		b.flush()
	}
	b.flush()
	return b.err
}

func (b *batchWriter) flush() {
	if b.err == nil {
		b.batches++
		_, b.err = b.w.Write(finishBatch(b.batch, b.batches))
	}
	b.batch = startBatch(b.batch)
}
