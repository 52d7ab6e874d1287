package dataset

import (
	"encoding/json"
	"slices"

	"beamloom/schema"
)

// Format is the version of the layout that this package writes, and the newest that it reads.
const Format = 1

// Manifest is manifest.json. It is the first file of a dataset; Finish adds the lists of shards and label sets.
type Manifest struct {
	Format int `json:"format"`
	// Identity is a digest of everything that decides the samples, which the number of episodes does not.
	// Every shard carries it.
	Identity string `json:"identity"`
	// Episodes is how many the dataset has when it is whole. They are numbered from 0.
	Episodes      int     `json:"episodes"`
	ShardEpisodes int     `json:"shard_episodes"`
	Seed          uint64  `json:"seed"`
	IntervalS     float64 `json:"interval_s"`
	// Scenario is the resolved scenario, with the keys of a scenario file.
	Scenario json.RawMessage `json:"scenario"`
	Engines  []Engine        `json:"engines"`
	// Build and CPUClass name the program and the arithmetic that began the dataset.
	Build    string `json:"build"`
	CPUClass string `json:"cpu_class"`
	// Ignored names the parts of the scene's source that were left out.
	Ignored []string `json:"scene_ignored"`
	// Credit is what the licence of the scene's source asks to be said.
	Credit string `json:"scene_credit,omitempty"`
	// Stations holds each station as placed in the world, and Sensors each sensor's calibration.
	Stations []Station       `json:"stations"`
	Sensors  []schema.Sensor `json:"-"`

	// Source names the format that an import came from. The four fields after it are for imports too.
	Source string `json:"source,omitempty"`
	// Absent names the columns that the source does not give, such as "paths" or "los". They are null throughout.
	Absent       []string `json:"absent,omitempty"`
	Arrays       []Array  `json:"arrays,omitempty"`
	SourceSplits bool     `json:"source_splits,omitempty"`
	// SourceNotes says what the import had to work out or fill in.
	SourceNotes []string `json:"source_notes,omitempty"`

	Shards    []ShardSummary    `json:"shards"`
	LabelSets map[string]string `json:"label_sets"` // fingerprints by name
}

// Engine is an engine that made the dataset. Role is "traffic", "sensors" or "radio".
type Engine struct {
	Role    string `json:"role"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Station is a station's antenna in the world.
type Station struct {
	Name      string     `json:"name"`
	PositionM [3]float64 `json:"position_m"`
	YawRad    float64    `json:"yaw_rad"`
	TiltRad   float64    `json:"tilt_rad"`
}

// Carrier is the level pose from which the station's sensors are mounted.
func (s Station) Carrier() schema.Pose {
	return schema.Pose{PositionM: schema.FromArray(s.PositionM), YawRad: s.YawRad}
}

// Array describes an extra column, such as channel, pair_gains, voxels_NAME or detections. Each row holds the bytes
// of a NumPy array in C order.
type Array struct {
	Name  string `json:"name"`
	DType string `json:"dtype"` // NumPy's name, such as "<c8"
	Shape []int  `json:"shape"` // one length may be -1, for as many as there are
}

// ShardSummary is what the manifest records of a samples shard.
type ShardSummary struct {
	Name   string `json:"name"`
	Rows   int    `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Columns lists the columns of the samples table that hold data.
func (m *Manifest) Columns() (names []string) {
	for _, f := range sampleFields(m) {
		if !slices.Contains(m.Absent, f.name) {
			names = append(names, f.name)
		}
	}
	return names
}

// Has reports whether the samples table holds data in this column.
func (m *Manifest) Has(column string) bool { return slices.Contains(m.Columns(), column) }

// calibration is schema.Sensor with the manifest's keys.
type calibration struct {
	Name      string     `json:"name"`
	Station   string     `json:"station,omitempty"`
	PositionM [3]float64 `json:"position_m"`
	YawRad    float64    `json:"yaw_rad"`
	TiltRad   float64    `json:"tilt_rad"`
	Camera    *camera    `json:"camera,omitempty"`
	Lidar     *lidar     `json:"lidar,omitempty"`
}

type camera struct {
	Width          int     `json:"width"`
	Height         int     `json:"height"`
	FieldOfViewRad float64 `json:"field_of_view_rad"`
	Depth          bool    `json:"depth"`
	Mask           bool    `json:"mask"`
}

type lidar struct {
	ElevationsRad  []float64 `json:"elevations_rad"`
	AzimuthSteps   int       `json:"azimuth_steps"`
	AzimuthStepRad float64   `json:"azimuth_step_rad"`
	RangeM         float64   `json:"range_m"`
}

type manifestFile struct {
	*Manifest
	Calibrations []calibration `json:"sensors"`
}

func (m *Manifest) encode() ([]byte, error) {
	file := manifestFile{Manifest: m}
	for _, s := range m.Sensors {
		file.Calibrations = append(file.Calibrations, calibration{s.Name, s.Station, s.Mounting.PositionM.Array(),
			s.Mounting.YawRad, s.Mounting.TiltRad, (*camera)(s.Camera), (*lidar)(s.Lidar)})
	}
	data, err := json.MarshalIndent(file, "", " ")
	return append(data, '\n'), err
}

func decodeManifest(path string, data []byte) (m Manifest, err error) {
	// The version is read alone, since a newer format may have changed the type of any other key.
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format > Format {
		return m, schema.BadInput("%s has format %d, and this Beamloom reads up to format %d: install a newer one",
			path, version.Format, Format)
	}
	file := manifestFile{Manifest: &m}
	if err := json.Unmarshal(data, &file); err != nil {
		return m, schema.BadInput("%s is not a Beamloom manifest: %w", path, err)
	}
	if m.Format < 1 || m.ShardEpisodes < 1 || m.Episodes < 0 || m.Episodes > maxEpisodes {
		return m, schema.BadInput("%s is not a Beamloom manifest: it lacks a valid format, episodes or shard_episodes", path)
	}
	for _, c := range file.Calibrations {
		m.Sensors = append(m.Sensors, schema.Sensor{
			Name: c.Name, Station: c.Station, Camera: (*schema.Camera)(c.Camera), Lidar: (*schema.Lidar)(c.Lidar),
			Mounting: schema.Pose{PositionM: schema.FromArray(c.PositionM), YawRad: c.YawRad, TiltRad: c.TiltRad},
		})
	}
	return m, nil
}

// RadioEngine names the engine that traced the paths, which is the scenario's or its fallback. An import has none.
func (m *Manifest) RadioEngine() string {
	for _, engine := range m.Engines {
		if engine.Role == "radio" {
			return engine.Name
		}
	}
	return ""
}
