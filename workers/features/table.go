package features

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"beamloom/internal/formats/numpy"
	"beamloom/schema/durable"
)

// tableName says what a table holds. Fits that run at once may need several variants of one slot, which differ in
// their options. Only tables of another edition, whose labels, detector or program are gone, are of no more use.
type tableName struct{ slot, edition, variant string }

func (n tableName) String() string { return n.slot + "." + n.edition + "." + n.variant + ".f32" }

// table is float32 rows in one file, in this machine's byte order. The system's page cache keeps as much of it in
// memory as there is room for.
type table struct {
	dir           string
	name          tableName
	rows, columns int

	file  *os.File
	draft *durable.File // while the table is being written
}

// openTable opens a finished table, or else begins it.
func openTable(dir string, name tableName, rows, columns int) (_ *table, err error) {
	t := &table{dir: dir, name: name, rows: rows, columns: columns}
	if t.open() == nil {
		return t, nil
	}
	t.draft, err = durable.Create(t.path())
	return t, err
}

func (t *table) path() string { return filepath.Join(t.dir, t.name.String()) }

func (t *table) drafted() bool { return t != nil && t.draft != nil }

func (t *table) open() error {
	info, err := os.Stat(t.path())
	if err != nil {
		return err
	}
	if info.Size() != t.offset(t.rows) {
		_ = os.Remove(t.path()) // if it stays, opening the new one tells
		return fmt.Errorf("%s has %d bytes instead of %d", t.path(), info.Size(), t.offset(t.rows))
	}
	t.file, err = os.Open(t.path())
	return err
}

func (t *table) offset(row int) int64 { return 4 * int64(row) * int64(t.columns) }

// Read implements learn.Rows.
func (t *table) Read(row int, values []float32) error {
	_, err := t.file.ReadAt(numpy.Bytes(values...), t.offset(row))
	return err
}

// write sets a row of a draft. It is safe for concurrent use.
func (t *table) write(row int, values []float32) error {
	_, err := t.draft.WriteAt(numpy.Bytes(values...), t.offset(row))
	return err
}

// publish opens a draft for reading. It never replaces the same table of another fit, since on NFS that fit would
// lose its open file.
func (t *table) publish() error {
	if !t.drafted() {
		return nil
	}
	if err := t.draft.PublishOnce(); err != nil {
		return err
	}
	t.draft = nil
	t.removeOutdated()
	return t.open()
}

// removeOutdated clears away the slot's other editions, and what killed fits left. What cannot be removed only takes room.
func (t *table) removeOutdated() {
	entries, _ := os.ReadDir(t.dir)
	for _, entry := range entries {
		rest, sameSlot := strings.CutPrefix(entry.Name(), t.name.slot+".")
		if sameSlot && !strings.HasPrefix(rest, t.name.edition+".") {
			_ = os.Remove(filepath.Join(t.dir, entry.Name()))
		}
	}
	const abandonedAfter = 24 * time.Hour // a live draft is written to all the time
	_ = durable.EachDraft(t.dir, func(draft, path string) {
		if info, err := os.Stat(draft); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			durable.RemoveDraft(draft, path)
		}
	})
}

func (t *table) close() {
	if t.drafted() {
		t.draft.Discard()
	} else {
		t.file.Close()
	}
}
