package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"beamloom/schema/durable"

	"github.com/parquet-go/parquet-go"
)

// Reader reads chosen columns of one shard. It is safe for concurrent use, and the rows it returns may be kept.
type Reader[T any] struct {
	file   *os.File
	table  *parquet.File
	codec  codec[T]
	leaves []leaf // column is the position in the file
	ends   []int  // the row after each row group
	// shown, unless it is nil, has the stored numbers of the only rows that Len, Row and All know.
	shown []int
	// unknownColumns is set if the file has more than the codec.
	unknownColumns bool
}

// OpenSamples opens a samples shard. It reads the four key columns and those named, or all if none is named. A name
// such as "paths.delay_s" selects one field of a list.
func (d *Dataset) OpenSamples(shard Shard, columns ...string) (*Reader[Sample], error) {
	newest := d.Manifest
	newest.Layout = Layout // so that any column can be asked for
	reader, err := openReader(d.SamplesPath(shard), ownerStamp(d.Identity, shard), sampleFields(&newest), d.inBand(columns))
	if err != nil || !d.narrowed {
		return reader, err
	}
	return reader.showOnly(GroupColumn, func(s *Sample) bool { return s.Group == d.group })
}

// ReadSamples returns all rows of a samples shard, with the columns chosen as for OpenSamples.
func (d *Dataset) ReadSamples(shard Shard, columns ...string) ([]Sample, error) {
	return readAll(d.OpenSamples(shard, columns...))
}

// Samples streams the rows of all shards on disk, with the columns chosen as for OpenSamples.
func (d *Dataset) Samples(columns ...string) iter.Seq2[Sample, error] {
	return streamShards(d.Shards, func(shard Shard) (*Reader[Sample], error) { return d.OpenSamples(shard, columns...) })
}

// openTable opens a shard whose footer passes its checksum.
func openTable(path string) (_ *parquet.File, _ *os.File, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	defer reportPanic(path, &err)
	info, err := file.Stat()
	if err != nil {
		return nil, nil, err
	}
	f, err := readFooter(file)
	if err != nil {
		return nil, nil, err
	}
	if !f.passesCRC() {
		return nil, nil, spoilt(file, "its footer fails its checksum")
	}
	table, err := parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, nil, damaged(path, err)
	}
	return table, file, nil
}

func openReader[T any](path, stamp string, fields []field[T], columns []string) (*Reader[T], error) {
	table, file, err := openTable(path)
	if err != nil {
		return nil, err
	}
	r := &Reader[T]{file: file, table: table, codec: record(fields...)}
	rows := 0
	for _, group := range table.RowGroups() {
		rows += int(group.NumRows())
		r.ends = append(r.ends, rows)
	}
	if err := cmp.Or(r.checkOwner(stamp), r.project(columns)); err != nil {
		file.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader[T]) checkOwner(stamp string) error {
	found, _ := r.table.Lookup(ownerKey)
	if found == stamp {
		return nil
	}
	owner, name, _ := strings.Cut(found, "/")
	// A copy of the shard beside it holds nothing that could be lost.
	if strings.HasPrefix(stamp, owner+"/") && durable.Exists(filepath.Join(filepath.Dir(r.file.Name()), filepath.Base(name))) {
		return damaged(r.file.Name(), misnamed)
	}
	return notUnderstood(r.file.Name(), "it was written for another dataset or under another name")
}

// project finds the wanted columns in the file. One that the file lacks reads as null.
func (r *Reader[T]) project(columns []string) error {
	unmatched, expected, known := slices.Clone(columns), parquet.NewSchema("", r.codec.node), 0
	for i, path := range expected.Columns() {
		name := strings.ReplaceAll(strings.Join(path, "."), ".list.element", "")
		selects := func(column string) bool { return column == path[0] || column == name }
		unmatched = slices.DeleteFunc(unmatched, selects)
		ours, _ := expected.Lookup(path...)
		stored, found := r.table.Schema().Lookup(path...)
		if !found && i < keyColumns || found && !sameType(stored, ours) {
			return notUnderstood(r.file.Name(), "its column "+name+" is missing or of another type")
		}
		if found {
			known++
		}
		wanted := len(columns) == 0 || i < keyColumns || slices.ContainsFunc(columns, selects)
		r.leaves = append(r.leaves, leaf{column: stored.ColumnIndex, wanted: wanted && found})
	}
	r.unknownColumns = known < len(r.table.Schema().Columns())
	if len(unmatched) > 0 {
		return fmt.Errorf("%s has no column %q", r.file.Name(), unmatched[0])
	}
	return nil
}

func sameType(a, b parquet.LeafColumn) bool {
	return a.Node.Type().Kind() == b.Node.Type().Kind() && a.MaxDefinitionLevel == b.MaxDefinitionLevel &&
		a.MaxRepetitionLevel == b.MaxRepetitionLevel
}

// reportPanic turns the Parquet library's panic over bytes that make no sense into an error.
func reportPanic(path string, err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(path, cause)
	}
}

// Len is the number of rows.
func (r *Reader[T]) Len() int {
	if r.shown != nil {
		return len(r.shown)
	}
	return int(r.table.NumRows())
}

// Close releases the file.
func (r *Reader[T]) Close() error { return r.file.Close() }

// Row reads one row, at the cost of the chosen columns in its row group.
func (r *Reader[T]) Row(index int) (row T, err error) {
	if index < 0 || index >= r.Len() {
		return row, fmt.Errorf("%s has %d rows and no row %d", r.file.Name(), r.Len(), index)
	}
	if r.shown != nil {
		index = r.shown[index]
	}
	group := sort.SearchInts(r.ends, index+1)
	if group > 0 {
		index -= r.ends[group-1]
	}
	rows, err := r.appendRows(nil, group, index, 1)
	if err != nil {
		return row, err
	}
	return rows[0], nil
}

// All streams the rows, holding one row group at a time.
func (r *Reader[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var rows []T
		for group := range r.ends {
			var err error
			rows, err = r.appendShown(rows[:0], group)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// appendShown decodes the rows of a row group that are not hidden.
func (r *Reader[T]) appendShown(rows []T, group int) (_ []T, err error) {
	count, before := int(r.table.RowGroups()[group].NumRows()), len(rows)
	rows, err = r.appendRows(rows, group, 0, count)
	if err != nil || r.shown == nil {
		return rows, err
	}
	first, kept := r.ends[group]-count, rows[:before]
	for _, number := range r.shown[sort.SearchInts(r.shown, first):sort.SearchInts(r.shown, r.ends[group])] {
		kept = append(kept, rows[before+number-first])
	}
	return kept, nil
}

var valueBuffers = sync.Pool{New: func() any { return new([]parquet.Value) }}

// appendRows decodes count rows of a row group, after the first skip.
func (r *Reader[T]) appendRows(rows []T, group, skip, count int) (_ []T, err error) {
	defer reportPanic(r.file.Name(), &err)
	chunks := r.table.RowGroups()[group].ColumnChunks()
	leaves := slices.Clone(r.leaves)
	var pages []parquet.Page // values point into these until they are decoded
	buffer := valueBuffers.Get().(*[]parquet.Value)
	values := (*buffer)[:0]
	defer func() {
		for _, page := range pages {
			parquet.Release(page)
		}
		clear(values)
		*buffer = values
		valueBuffers.Put(buffer)
	}()
	for i := range leaves {
		if !leaves[i].wanted {
			continue
		}
		start := len(values)
		values, pages, err = appendChunk(values, pages, chunks[leaves[i].column])
		if err != nil {
			return nil, damaged(r.file.Name(), err)
		}
		leaves[i].values = skipRows(values[start:], skip)
	}
	for range count {
		if len(leaves[0].values) == 0 {
			return nil, damaged(r.file.Name(), "a row group is shorter than it says")
		}
		rows = append(rows, *new(T))
		r.codec.get(&rows[len(rows)-1], leaves, levels{})
	}
	return rows, nil
}

func appendChunk(values []parquet.Value, pages []parquet.Page, chunk parquet.ColumnChunk) (
	[]parquet.Value, []parquet.Page, error) {
	source := chunk.Pages()
	defer source.Close()
	for left := chunk.NumValues(); left > 0; {
		page, err := source.ReadPage()
		if err != nil {
			return values, pages, err
		}
		pages = append(pages, page)
		left -= page.NumValues()
		end := len(values) + int(page.NumValues())
		values = slices.Grow(values, int(page.NumValues()))
		for reader := page.Values(); len(values) < end; {
			n, err := reader.ReadValues(values[len(values):end])
			values = values[:len(values)+n]
			if err != nil && (!errors.Is(err, io.EOF) || len(values) < end) {
				return values, pages, err
			}
		}
	}
	return values, pages, nil
}

func skipRows(values []parquet.Value, rows int) []parquet.Value {
	for i, value := range values {
		if value.RepetitionLevel() == 0 {
			if rows == 0 {
				return values[i:]
			}
			rows--
		}
	}
	return nil
}

func readAll[T any](r *Reader[T], err error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var rows []T
	for group := range r.ends {
		rows, err = r.appendShown(rows, group)
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func streamShards[T any](list func() ([]Shard, error), open func(Shard) (*Reader[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stream := func(shard Shard) bool {
			r, err := open(shard)
			if err != nil {
				yield(*new(T), err)
				return false
			}
			defer r.Close()
			for row, err := range r.All() {
				if !yield(row, err) || err != nil {
					return false
				}
			}
			return true
		}
		shards, err := list()
		if err != nil {
			yield(*new(T), err)
			return
		}
		for _, shard := range shards {
			if !stream(shard) {
				return
			}
		}
	}
}
