package importer

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/pglatch/pglatch/internal/cli/accountfile"
)

// deletedLast moves the rows of deleted people to the end, so that someone who signed up again gets their live row.
func deletedLast(rows iter.Seq2[accountfile.Row, error]) iter.Seq2[accountfile.Row, error] {
	return func(yield func(accountfile.Row, error) bool) {
		var held heldRows
		defer held.close()
		for row, err := range rows {
			if err == nil && row.Is(accountfile.Deleted) {
				if err = held.add(row); err == nil {
					continue
				}
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
		held.replay(yield)
	}
}

// heldRows keeps one batch in memory, and any before it in a temporary file.
type heldRows struct {
	batch   []accountfile.Row
	file    *os.File
	encoder *gob.Encoder
}

func (h *heldRows) add(row accountfile.Row) (err error) {
	if h.batch = append(h.batch, row); len(h.batch) < BatchRows {
		return nil
	}
	if h.file == nil {
		if h.file, err = os.CreateTemp("", "latch-import"); err != nil {
			return fmt.Errorf("set aside the deleted people's rows (set TMPDIR to a writable folder): %w", err)
		}
		// It holds hashes, so it loses its name at once and is gone however the process ends.
		_ = os.Remove(h.file.Name())
		h.encoder = gob.NewEncoder(h.file)
	}
	err = h.encoder.Encode(h.batch)
	h.batch = h.batch[:0]
	return err
}

func (h *heldRows) replay(yield func(accountfile.Row, error) bool) {
	yieldAll := func(batch []accountfile.Row) bool {
		for _, row := range batch {
			if !yield(row, nil) {
				return false
			}
		}
		return true
	}
	if h.file != nil {
		_, err := h.file.Seek(0, io.SeekStart)
		for decoder := gob.NewDecoder(h.file); err == nil; {
			var batch []accountfile.Row
			if err = decoder.Decode(&batch); err == nil && !yieldAll(batch) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(accountfile.Row{}, err)
			return
		}
	}
	yieldAll(h.batch)
}

func (h *heldRows) close() {
	if h.file != nil {
		_ = h.file.Close()
		_ = os.Remove(h.file.Name()) // Windows does not remove a file that is open.
	}
}
