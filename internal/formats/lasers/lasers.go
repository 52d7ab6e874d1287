// Package lasers reads the elevations of a spinning LIDAR's lasers from a table or from its maker's calibration.
package lasers

import (
	"bytes"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"

	"beamloom/internal/files"
	"beamloom/internal/formats/table"
	"beamloom/schema"
)

const (
	mostLasers  = 256
	mostBytes   = 1 << 20
	steepestDeg = 89
)

// Read returns the elevations in the file's order. It takes a CSV file, Velodyne's YAML for ROS, and Ouster's JSON.
func Read(path string) (elevationsRad []float64, err error) {
	content, err := table.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(content) > mostBytes {
		return nil, schema.BadInput("%s has %d bytes, and the limit for a table of lasers is %d", path, len(content), mostBytes)
	}
	read := readTable
	if slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))) {
		read = readCalibration
	}
	elevationsRad, err = read(path, content)
	if err != nil {
		return nil, err
	}
	if len(elevationsRad) == 0 || len(elevationsRad) > mostLasers {
		return nil, schema.BadInput("%s has %d lasers; allowed: 1 to %d", path, len(elevationsRad), mostLasers)
	}
	for i, elevationRad := range elevationsRad {
		if !(math.Abs(elevationRad) <= schema.Radians(steepestDeg)) {
			return nil, schema.BadInput("%s: laser %d of %d has the elevation %.6g degrees; allowed: -%d to %[5]d, with 0 level",
				path, i+1, len(elevationsRad), schema.Degrees(elevationRad), steepestDeg)
		}
	}
	return elevationsRad, nil
}

func readTable(path string, content []byte) (elevationsRad []float64, err error) {
	layouts := [][]string{{"elevation_deg"}, {"elevation"}, {"vertical_angle"}, {"elevation_rad"}}
	rows, layout, err := table.ParseAny(path, content, layouts)
	if err != nil {
		return nil, schema.BadInput("%w; the table has a row for each laser, and the column elevation_deg", err)
	}
	column := layouts[layout][0]
	for rows.Next() {
		elevation := rows.Float(column)
		if column != "elevation_rad" {
			elevation = schema.Radians(elevation)
		}
		elevationsRad = append(elevationsRad, elevation)
	}
	narrow := !slices.ContainsFunc(elevationsRad, func(rad float64) bool { return math.Abs(schema.Degrees(rad)) > math.Pi/2 })
	if unitless := !strings.HasPrefix(column, "elevation_"); unitless && narrow && len(elevationsRad) > 1 && rows.Err() == nil {
		return nil, schema.BadInput("%s: the values of %s are so small that they may be radians; name the column elevation_deg or "+
			"elevation_rad", path, column)
	}
	return elevationsRad, rows.Err()
}

func readCalibration(path string, content []byte) (elevationsRad []float64, err error) {
	var file struct {
		Lasers []struct {
			ElevationRad *float64 `yaml:"vert_correction"`
		} `yaml:"lasers"`
		Count        int        `yaml:"num_lasers"`
		AltitudesDeg []*float64 `yaml:"beam_altitude_angles"`
		Intrinsics   struct {
			AltitudesDeg []*float64 `yaml:"beam_altitude_angles"`
		} `yaml:"beam_intrinsics"`
	}
	text, err := io.ReadAll(files.Text(bytes.NewReader(content)))
	if err == nil {
		err = yaml.Unmarshal(text, &file)
	}
	if err != nil {
		return nil, schema.BadInput("%s: %s", path, yaml.FormatError(err, false, false))
	}
	if 0 < file.Count && file.Count < len(file.Lasers) { // older files are filled up to 64 with level lasers
		file.Lasers = file.Lasers[:file.Count]
	}
	for i, laser := range file.Lasers {
		if laser.ElevationRad == nil {
			return nil, schema.BadInput("%s: laser %d of %d has no vert_correction", path, i+1, len(file.Lasers))
		}
		elevationsRad = append(elevationsRad, *laser.ElevationRad)
	}
	for i, elevationDeg := range slices.Concat(file.AltitudesDeg, file.Intrinsics.AltitudesDeg) {
		if elevationDeg == nil {
			return nil, schema.BadInput("%s: laser %d has no number in beam_altitude_angles", path, i+1)
		}
		elevationsRad = append(elevationsRad, schema.Radians(*elevationDeg))
	}
	if len(elevationsRad) == 0 {
		return nil, schema.BadInput("%s has neither Velodyne's lasers nor Ouster's beam_altitude_angles", path)
	}
	return elevationsRad, nil
}
