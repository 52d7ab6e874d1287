package detect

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

// Format numbers the layout of a stored detector. A change to its inputs, networks or decoding needs a new format,
// since stored weights would otherwise give other boxes.
const Format = 1

// Model is a fitted detector or a checkpoint. On disk it is an uncompressed zip archive of model.json and, for the
// n-th network, n/weights/NAME.f32 with little-endian float32 numbers.
type Model struct {
	Format  int     `json:"format"`
	Options Options `json:"options"`
	// Identity is that of the dataset whose scenario the detector learnt from.
	Identity string `json:"dataset_identity"`
	// Source says in words where its pictures came from.
	Source string `json:"source"`
	// Pictures counts those that it was fitted to.
	Pictures int    `json:"pictures"`
	Build    string `json:"build"`
	Fleet    Fleet  `json:"fleet"`
	// Stages has the keypoint network and, in the compact size, the refiner.
	Stages []*Stage `json:"networks"`
}

// Stage is one network's fit, finished or under way.
type Stage struct {
	Parameters int     `json:"parameters"`
	Curve      []Epoch `json:"curve"`
	// BestEpoch, from 1, had the least loss on the held-out episodes. Weights are that epoch's.
	BestEpoch int            `json:"best_epoch"`
	Weights   []neural.Array `json:"-"`

	// Step counts the batches learnt. LossSum covers those of the unfinished epoch.
	Step    int     `json:"step"`
	LossSum float64 `json:"loss_sum,omitempty"`
	// Latest holds the newest weights and the optimiser's memory while the fit is under way.
	Latest []neural.Array `json:"-"`
}

// Epoch is one point of a learning curve.
type Epoch struct {
	Loss        float64 `json:"loss"`
	HeldOutLoss float64 `json:"held_out_loss"`
}

// Parameters counts the numbers that were fitted.
func (m *Model) Parameters() (count int) {
	for _, stage := range m.Stages {
		count += stage.Parameters
	}
	return count
}

const headerName, arraySuffix = "model.json", ".f32"

func (m *Model) eachFolder(visit func(prefix string, arrays *[]neural.Array)) {
	for i, stage := range m.Stages {
		visit(fmt.Sprintf("%d/weights/", i), &stage.Weights)
		visit(fmt.Sprintf("%d/latest/", i), &stage.Latest)
	}
}

// Encode returns the archive.
func (m *Model) Encode() ([]byte, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	header, err := json.Marshal(m)
	add := func(name string, data any) {
		entry, failed := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err = errors.Join(err, failed); err == nil {
			err = binary.Write(entry, binary.LittleEndian, data)
		}
	}
	add(headerName, header)
	m.eachFolder(func(prefix string, arrays *[]neural.Array) {
		for _, array := range *arrays {
			add(prefix+array.Name+arraySuffix, array.Values)
		}
	})
	err = errors.Join(err, archive.Close())
	return file.Bytes(), err
}

// Decode is the inverse of Encode.
func Decode(file []byte) (*Model, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	for _, entry := range archive.File {
		if entry.Method != zip.Store {
			return nil, errors.New("its entries are compressed")
		}
	}
	header, err := fs.ReadFile(archive, headerName)
	if err != nil {
		return nil, err
	}
	m := &Model{}
	// A newer format may give other fields other types, so its number is looked at first.
	if err = json.Unmarshal(header, m); m.Format > Format {
		return nil, fmt.Errorf("it has format %d and this Beamloom reads up to format %d; update Beamloom", m.Format, Format)
	} else if err != nil {
		return nil, err
	}
	incomplete := len(m.Fleet.Kinds) == 0 || len(m.Fleet.Kinds) > mostKinds
	for _, stage := range m.Stages {
		incomplete = incomplete || stage == nil || stage.BestEpoch < 0 || stage.BestEpoch > len(stage.Curve)
	}
	if incomplete {
		return nil, errors.New("its " + headerName + " is incomplete")
	}
	m.eachFolder(func(prefix string, arrays *[]neural.Array) {
		for _, entry := range archive.File {
			if name, inside := strings.CutPrefix(entry.Name, prefix); inside {
				data, failed := fs.ReadFile(archive, entry.Name)
				values := make([]float32, len(data)/4)
				_, _ = binary.Decode(data, binary.LittleEndian, values) // there are enough bytes
				*arrays = append(*arrays, neural.Array{Name: strings.TrimSuffix(name, arraySuffix), Values: values})
				err = errors.Join(err, failed)
			}
		}
	})
	return m, err
}
