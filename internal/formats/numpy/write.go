package numpy

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
)

// Archive writes a .npz file whose arrays grow side by side. A zip file takes one entry at a time, so the largest
// array goes straight in and the others wait beside it until Close.
type Archive struct {
	file   *os.File
	buffer *bufio.Writer
	zip    *zip.Writer
	method uint16
	arrays []*growingArray
}

// Member describes one array of an Archive. Its first length may be Any.
type Member struct {
	Name string
	Header
}

type growingArray struct {
	Member
	writtenBytes int64
	direct       io.Writer
	// The others gather in pending, which is emptied into spill when it grows large.
	pending []byte
	spill   *os.File
}

// Array is a whole array of an archive.
type Array struct {
	Member
	Bytes []byte
}

// NewArray takes the values in C order.
func NewArray(name, dtype string, values []byte, shape ...int) Array {
	return Array{Member{name, Header{DType: dtype, Shape: shape}}, values}
}

// Save writes a .npz file in one go, without compression.
func Save(path string, arrays ...Array) error {
	var members []Member
	for _, each := range arrays {
		members = append(members, each.Member)
	}
	archive, err := Create(path, false, members...)
	if err != nil {
		return err
	}
	defer archive.Abort()
	for i, each := range arrays {
		if err := archive.Append(i, each.Bytes); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Create begins an archive.
func Create(path string, compressed bool, members ...Member) (_ *Archive, err error) {
	a := new(Archive)
	a.file, err = os.Create(path)
	if err != nil {
		return nil, err
	}
	a.buffer = bufio.NewWriterSize(a.file, 64<<10)
	a.zip = zip.NewWriter(a.buffer)
	if compressed {
		a.method = zip.Deflate
		a.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			return flate.NewWriter(w, flate.BestSpeed)
		})
	}
	for _, member := range members {
		a.arrays = append(a.arrays, &growingArray{Member: member})
	}
	largest := slices.MaxFunc(a.arrays, func(one, other *growingArray) int {
		return cmp.Compare(one.Rows()*one.RowBytes(), other.Rows()*other.RowBytes())
	})
	if largest.Rows() != Any {
		largest.direct, err = a.begin(largest.Member)
		if err != nil {
			a.Abort()
			return nil, err
		}
	}
	return a, nil
}

func (a *Archive) begin(member Member) (io.Writer, error) {
	const firstDOSDate = 1<<5 | 1 // no timestamp, so the same data gives the same bytes
	//nolint:staticcheck // Modified would add a field
	entry, err := a.zip.CreateHeader(&zip.FileHeader{Name: member.Name + ".npy", Method: a.method, ModifiedDate: firstDOSDate})
	if err == nil {
		_, err = entry.Write(member.Encode())
	}
	return entry, err
}

// Append adds values to the array at this place among the members.
func (a *Archive) Append(member int, values []byte) (err error) {
	const mostPendingBytes = 256 << 10
	to := a.arrays[member]
	to.writtenBytes += int64(len(values))
	if to.direct != nil {
		_, err = to.direct.Write(values)
		return err
	}
	to.pending = append(to.pending, values...)
	if len(to.pending) < mostPendingBytes {
		return nil
	}
	if to.spill == nil {
		to.spill, err = os.CreateTemp(filepath.Dir(a.file.Name()), ".array-*")
		if err != nil {
			return err
		}
	}
	_, err = to.spill.Write(to.pending)
	to.pending = to.pending[:0]
	return err
}

// Close finishes the file. It fails if an array has more or fewer values than its shape.
func (a *Archive) Close() error {
	defer a.Abort()
	for _, each := range a.arrays {
		if each.Rows() == Any {
			each.Shape = slices.Concat([]int{int(each.writtenBytes / int64(max(1, each.RowBytes())))}, each.Shape[1:])
		}
		if each.writtenBytes != int64(each.Rows())*int64(each.RowBytes()) {
			return fmt.Errorf("%s: the array %s of shape %s got %d bytes",
				a.file.Name(), each.Name, ShapeText(each.Shape...), each.writtenBytes)
		}
		if each.direct == nil {
			if err := a.copyIn(each); err != nil {
				return err
			}
		}
	}
	return errors.Join(a.zip.Close(), a.buffer.Flush(), a.file.Close())
}

func (a *Archive) copyIn(waiting *growingArray) error {
	entry, err := a.begin(waiting.Member)
	if err == nil && waiting.spill != nil {
		_, err = io.Copy(entry, io.NewSectionReader(waiting.spill, 0, waiting.writtenBytes))
	}
	if err == nil {
		_, err = entry.Write(waiting.pending)
	}
	return err
}

// Abort releases the files. After Close it does nothing, so it can be deferred.
func (a *Archive) Abort() {
	a.file.Close()
	for _, each := range a.arrays {
		if each.spill != nil {
			each.spill.Close()
			os.Remove(each.spill.Name())
		}
	}
}
