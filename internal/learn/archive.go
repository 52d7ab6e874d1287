package learn

import (
	"archive/zip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"beamloom/internal/learn/neural"
	"beamloom/schema"
)

// Format numbers the layout of a stored model. A change to a model's feature or network needs a new format or a new
// model name, since stored weights would otherwise give other predictions.
const Format = 1

const (
	headerName  = "model.json"
	arraySuffix = ".f32"
)

// Stored is a fitted model or a checkpoint. On disk it is an uncompressed zip archive of model.json and, for the
// n-th station, n/weights/NAME.f32 with little-endian float32 numbers.
type Stored struct {
	Format  int             `json:"format"`
	Model   string          `json:"model"`
	Options json.RawMessage `json:"options"`
	// Fingerprint is that of the label set which the model learnt from.
	Fingerprint string `json:"label_fingerprint"`
	// Detector is the fingerprint of the detector whose boxes it learnt from, if it did.
	Detector string `json:"detector_fingerprint,omitempty"`
	Build    string `json:"build"`
	Fits     []*Fit `json:"stations"`
}

type arrayFolder struct {
	prefix string
	arrays *[]neural.Array
}

func (s *Stored) folders() []arrayFolder {
	var folders []arrayFolder
	for i, fit := range s.Fits {
		folders = append(folders,
			arrayFolder{fmt.Sprintf("%d/weights/", i), &fit.Weights}, arrayFolder{fmt.Sprintf("%d/latest/", i), &fit.Latest})
	}
	return folders
}

// Write writes the archive.
func (s *Stored) Write(w io.Writer) error {
	header, err := json.Marshal(s)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	add := func(name string, data any) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		return binary.Write(entry, binary.LittleEndian, data)
	}
	if err := add(headerName, header); err != nil {
		return err
	}
	for _, folder := range s.folders() {
		for _, array := range *folder.arrays {
			if err := add(folder.prefix+array.Name+arraySuffix, array.Values); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// Load reads a stored model. A missing file gives fs.ErrNotExist.
func Load(path string) (*Stored, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	stored, err := readArchive(path, uint64(info.Size()))
	if err != nil {
		return nil, schema.BadInput("cannot read the model %s: %w", path, err)
	}
	return stored, nil
}

func readArchive(path string, roomBytes uint64) (*Stored, error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > roomBytes {
			return nil, errors.New("its entries are larger than the file")
		}
		roomBytes -= entry.UncompressedSize64
	}
	stored, err := readHeader(archive)
	if err != nil {
		return nil, err
	}
	for _, folder := range stored.folders() {
		for _, entry := range archive.File {
			name, inside := strings.CutPrefix(entry.Name, folder.prefix)
			if !inside {
				continue
			}
			data, err := fs.ReadFile(archive, entry.Name)
			if err != nil {
				return nil, err
			}
			array := neural.Array{Name: strings.TrimSuffix(name, arraySuffix), Values: make([]float32, len(data)/4)}
			if _, err := binary.Decode(data, binary.LittleEndian, array.Values); err != nil {
				return nil, err
			}
			*folder.arrays = append(*folder.arrays, array)
		}
	}
	return stored, nil
}

func readHeader(archive fs.FS) (*Stored, error) {
	header, err := fs.ReadFile(archive, headerName)
	if err != nil {
		return nil, err
	}
	var stored Stored
	// A newer format may give other fields other types, so its number is looked at first.
	if err = json.Unmarshal(header, &stored); stored.Format > Format {
		return nil, fmt.Errorf("it has format %d and this Beamloom reads up to format %d; update Beamloom",
			stored.Format, Format)
	}
	if err != nil {
		return nil, err
	}
	for _, fit := range stored.Fits {
		if fit == nil || len(fit.Site.Pairs) == 0 || fit.BestEpoch < 0 || fit.BestEpoch > len(fit.Curve) {
			return nil, errors.New("a station's entry is incomplete")
		}
	}
	return &stored, nil
}
