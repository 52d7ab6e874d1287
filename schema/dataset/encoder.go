package dataset

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
)

var compression = &zstd.Codec{Level: zstd.SpeedFastest}

// encoder turns rows into a Parquet file.
type encoder[T any] struct {
	codec           codec[T]
	table           *parquet.GenericWriter[any]
	leaves          []leaf
	rows, rowsBytes int // of the open row group
}

func newEncoder[T any](to io.Writer, fields []field[T], options ...parquet.WriterOption) *encoder[T] {
	e := &encoder[T]{codec: record(fields...)}
	layout := parquet.NewSchema("beamloom", e.codec.node)
	options = append(options,
		layout, parquet.Compression(compression), parquet.CreatedBy("beamloom", fmt.Sprint(Format), "format"),
		parquet.DataPageStatistics(false), parquet.PageBufferSize(64<<10), parquet.WriteBufferSize(256<<10),
	)
	for i, columnPath := range layout.Columns() {
		column, _ := layout.Lookup(columnPath...)
		e.leaves = append(e.leaves, leaf{column: i, ofBytes: column.Node.Type().Kind() == parquet.ByteArray})
		// Bounds would copy whole blobs into the footer, and nobody filters on the inside of a list.
		if len(columnPath) > 1 || column.Node.Type() == parquet.ByteArrayType {
			options = append(options, parquet.SkipPageBounds(columnPath...), parquet.SkipPageStatistics(columnPath...))
		}
	}
	e.table = parquet.NewGenericWriter[any](to, options...)
	return e
}

func (e *encoder[T]) endGroup() error {
	e.rows, e.rowsBytes = 0, 0
	return e.table.Flush()
}

func (e *encoder[T]) put(row *T) error {
	e.codec.put(row, e.leaves, levels{})
	e.rows++
	var err error
	for i, column := range e.table.ColumnWriters() {
		values := e.leaves[i].values
		e.leaves[i].values = values[:0]
		e.rowsBytes += 8 * len(values)
		for j := 0; e.leaves[i].ofBytes && j < len(values); j++ {
			e.rowsBytes += len(values[j].ByteArray())
		}
		if err == nil {
			_, err = column.WriteRowValues(values)
		}
	}
	return err
}
