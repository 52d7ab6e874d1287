package train

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unsafe"
)

// cachedRows is a table of float32 rows in one file, in this machine's byte order. The system's page cache keeps as
// much of it in memory as there is room for.
type cachedRows struct {
	// A table's file is dir/slot.KEY.f32, and a new key takes the place of the slot's older files.
	dir, slot, name string
	rows, columns   int

	file    *os.File
	drafted bool // while the table is being written
}

// openCache opens the table made from these inputs, or begins it if there is none.
func openCache(dir, slot string, rows, columns int, inputs ...any) (*cachedRows, error) {
	key, err := json.Marshal(inputs)
	if err != nil {
		return nil, err
	}
	c := &cachedRows{dir: dir, slot: slot, rows: rows, columns: columns}
	c.name = fmt.Sprintf("%s.%.12x.f32", slot, sha256.Sum256(key))
	if c.open() == nil {
		return c, nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if c.file, err = os.Create(filepath.Join(dir, c.name+"."+rand.Text())); err != nil {
		return nil, err
	}
	c.drafted = true
	return c, nil
}

func (c *cachedRows) open() error {
	path := filepath.Join(c.dir, c.name)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.Size() != c.offset(c.rows) {
		return fmt.Errorf("%s has %d bytes instead of %d", path, info.Size(), c.offset(c.rows))
	}
	c.file, err = os.Open(path)
	return err
}

func (c *cachedRows) offset(row int) int64 { return 4 * int64(row) * int64(c.columns) }

func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}

// Read implements learn.Rows.
func (c *cachedRows) Read(row int, values []float32) error {
	_, err := c.file.ReadAt(bytesOf(values), c.offset(row))
	return err
}

// write sets a row of a draft. It is safe for concurrent use.
func (c *cachedRows) write(row int, values []float32) error {
	_, err := c.file.WriteAt(bytesOf(values), c.offset(row))
	return err
}

// commit publishes a draft and opens it for reading.
func (c *cachedRows) commit() error {
	if !c.drafted {
		return nil
	}
	if err := errors.Join(c.file.Sync(), c.file.Close()); err != nil {
		return err
	}
	// Another run may have published the same table first, and cleared this draft away.
	renamed := os.Rename(c.file.Name(), filepath.Join(c.dir, c.name))
	if err := c.open(); err != nil {
		return errors.Join(renamed, err)
	}
	c.drafted = false
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if name := entry.Name(); name != c.name && strings.HasPrefix(name, c.slot+".") {
			_ = os.Remove(filepath.Join(c.dir, name)) // one that is in use goes next time
		}
	}
	return err
}

func (c *cachedRows) close() {
	c.file.Close()
	if c.drafted {
		os.Remove(c.file.Name())
	}
}
