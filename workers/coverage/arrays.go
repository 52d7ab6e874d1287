package coverage

import (
	"archive/zip"
	"slices"

	"beamloom/internal/formats/numpy"
	"beamloom/internal/propagation/grid"
)

// Arrays are what a .npz file and Python get.
func (m *Map) Arrays() []numpy.Array {
	var xsM, ysM, stationsM []float64
	for column := range m.Columns {
		xsM = append(xsM, m.CentreM(column).X)
	}
	for row := range m.Rows {
		ysM = append(ysM, m.CentreM(row*m.Columns).Y)
	}
	for _, station := range m.Stations {
		stationsM = append(stationsM, station.Pose.PositionM.X, station.Pose.PositionM.Y, station.Pose.PositionM.Z)
	}
	return []numpy.Array{
		numpy.NewArray("path_gain", numpy.Float32, numpy.Bytes(m.PathGains...), len(m.Stations), m.Rows, m.Columns),
		numpy.NewArray("best_beam", numpy.Int32, numpy.Bytes(m.BestBeams...), len(m.Stations), m.Rows, m.Columns),
		numpy.NewArray("beam_gain", numpy.Float32, numpy.Bytes(m.BeamGains...), len(m.Stations), m.Rows, m.Columns),
		numpy.NewArray("best_station", numpy.Int32, numpy.Bytes(m.BestStations...), m.Rows, m.Columns),
		numpy.NewArray("sinr", numpy.Float32, numpy.Bytes(m.SINRs...), m.Rows, m.Columns),
		numpy.NewArray("x", numpy.Float64, numpy.Bytes(xsM...), m.Columns),
		numpy.NewArray("y", numpy.Float64, numpy.Bytes(ysM...), m.Rows),
		numpy.NewArray("z", numpy.Float64, numpy.Bytes(m.HeightsM...), m.Rows, m.Columns),
		numpy.NewArray("tx", numpy.Float64, numpy.Bytes(stationsM...), len(m.Stations), 3),
	}
}

// WriteArrays writes a .npz file.
func (m *Map) WriteArrays(path string) error { return numpy.Save(path, m.Arrays()...) }

// IsArchive reports whether a file has a map's arrays and no others.
func IsArchive(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	arrays := (&Map{Grid: new(grid.Grid)}).Arrays()
	return len(archive.File) == len(arrays) && !slices.ContainsFunc(archive.File, func(file *zip.File) bool {
		return !slices.ContainsFunc(arrays, func(array numpy.Array) bool { return array.Name+".npy" == file.Name })
	})
}
