// Package archive stores fitted networks: an uncompressed zip archive of model.json and, for the n-th network,
// n/weights/NAME.f32 with little-endian float32 numbers. A checkpoint has n/latest/NAME.f32 too.
package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"beamloom/internal/learn/neural"
)

const headerName, arraySuffix = "model.json", ".f32"

// Model is what model.json holds, which includes a "format".
type Model interface {
	// Complete reports whether all that a reader relies on is there.
	Complete() bool
	Networks() []Arrays
}

// Arrays are a network's best weights, and the latest with the optimiser's memory.
type Arrays struct{ Weights, Latest *[]neural.Array }

func eachFolder(model Model, visit func(prefix string, arrays *[]neural.Array) error) (err error) {
	for i, n := range model.Networks() {
		err = errors.Join(err, visit(fmt.Sprintf("%d/weights/", i), n.Weights), visit(fmt.Sprintf("%d/latest/", i), n.Latest))
	}
	return err
}

// Encode returns the archive.
func Encode(model Model) ([]byte, error) {
	header, err := json.Marshal(model)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name string, data any) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		return binary.Write(entry, binary.LittleEndian, data)
	}
	err = errors.Join(add(headerName, header), eachFolder(model, func(prefix string, arrays *[]neural.Array) (err error) {
		for _, array := range *arrays {
			err = errors.Join(err, add(prefix+array.Name+arraySuffix, array.Values))
		}
		return err
	}), archive.Close())
	return file.Bytes(), err
}

// Decode is the inverse of Encode. It refuses a format above the newest.
func Decode(file []byte, newestFormat int, model Model) error {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return err
	}
	roomBytes := uint64(len(file))
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > roomBytes {
			return errors.New("its entries are larger than the file")
		}
		roomBytes -= entry.UncompressedSize64
	}
	header, err := fs.ReadFile(archive, headerName)
	if err != nil {
		return err
	}
	// A newer format may give other fields other types, so its number is looked at first.
	var numbered struct{ Format int }
	if json.Unmarshal(header, &numbered) == nil && numbered.Format > newestFormat {
		return fmt.Errorf("it has format %d and this Beamloom reads up to format %d; update Beamloom",
			numbered.Format, newestFormat)
	}
	if err := json.Unmarshal(header, model); err != nil {
		return err
	}
	if !model.Complete() {
		return errors.New("its " + headerName + " is incomplete")
	}
	return eachFolder(model, func(prefix string, arrays *[]neural.Array) error {
		for _, entry := range archive.File {
			if name, inside := strings.CutPrefix(entry.Name, prefix); inside {
				data, err := fs.ReadFile(archive, entry.Name)
				if err != nil {
					return err
				}
				values := make([]float32, len(data)/4)
				_, _ = binary.Decode(data, binary.LittleEndian, values) // there are enough bytes
				*arrays = append(*arrays, neural.Array{Name: strings.TrimSuffix(name, arraySuffix), Values: values})
			}
		}
		return nil
	})
}
