package dataset

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"beamloom/schema"
)

// Format is the version that this package writes, and the newest that it reads. It changes only if something that is
// stored changes its meaning.
const Format = 1

// Layout counts the releases that added columns or manifest keys. A dataset keeps the layout that it was begun with, so
// that all its shards have the same columns. One with a newer layout can be read, and is never written to.
const Layout = 1

// Manifest is manifest.json. It is the first file of a dataset; Finish adds the lists of shards and label sets.
type Manifest struct {
	Format int `json:"format"`
	Layout int `json:"layout,omitempty"`
	// Checksum covers the rest of the manifest. The first release wrote none.
	Checksum string `json:"checksum,omitempty"`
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
	// Defaults lists the scenario's keys that were left to their defaults. The first release did not say.
	Defaults []string `json:"defaults,omitzero"`
	Engines  []Engine `json:"engines"`
	// Build and CPUClass name the program and the arithmetic that began the dataset.
	Build    string `json:"build"`
	CPUClass string `json:"cpu_class"`
	// Ignored names the parts of the scene's source that were left out.
	Ignored []string `json:"scene_ignored"`
	// SceneNotes say what the scene's reader repaired or guessed.
	SceneNotes []string `json:"scene_notes,omitempty"`
	// Notes say what the engines left out of their input, or assumed.
	Notes []string `json:"engine_notes,omitempty"`
	// Credit is what the licence of the scene's source asks to be said.
	Credit string `json:"scene_credit,omitempty"`
	// Stations holds each station as placed in the world, and Sensors each sensor's calibration.
	Stations []Station       `json:"stations"`
	Sensors  []schema.Sensor `json:"-"`

	// BandsHz has the further carriers by name. Each has a column of paths.
	BandsHz map[string]float64 `json:"bands_hz,omitempty"`
	// band, and the main carrier that it takes the place of, are set in a view, by InBand.
	band   string
	mainHz float64
	// Groups names the groups of receivers that carry a radio and sensors of their own. Each row has one of them, or none.
	Groups []string `json:"receiver_groups,omitempty"`
	// narrowed and group are set in a view, by For.
	narrowed bool
	group    string

	// Weather says that the rows have the columns of their episode's weather.
	Weather bool `json:"weather,omitempty"`
	// Signals are the scene's traffic lights, in the order of the rows' column "signals".
	Signals []Signal `json:"signals,omitempty"`

	// Inputs has the files that the scenario names, by their keys. The first release kept none.
	Inputs map[string]Input `json:"inputs,omitzero"`
	// Files has the SHA-256 of each file under scene and inputs, by its name in the dataset.
	Files map[string]string `json:"files,omitempty"`

	// Source names the format that an import came from. The fields after it are for imports too.
	Source string `json:"source,omitempty"`
	// Measured says that the radio data was measured, and not simulated.
	Measured bool `json:"source_measured,omitempty"`
	// Origin is the latitude and longitude, in degrees, from which positions count east and north.
	Origin *[2]float64 `json:"source_origin_deg,omitempty"`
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

// Signal is the head of a traffic light, whose lamps shine towards an azimuth.
type Signal struct {
	HeadM      [3]float64 `json:"head_m"`
	FacingRad  float64    `json:"facing_rad"`
	ForWalkers bool       `json:"for_walkers"`
}

// SignalsOf lists a scene's signals.
func SignalsOf(scene *schema.Scene) (signals []Signal) {
	for _, s := range scene.Signals {
		signals = append(signals, Signal{s.HeadM.Array(), s.FacingRad, s.ForWalkers})
	}
	return signals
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

type manifestFile struct {
	*Manifest
	Sensors []storedSensor `json:"sensors"`
}

func (m *Manifest) encode() ([]byte, error) {
	if err := m.checkWritable(); err != nil {
		return nil, err
	}
	file := manifestFile{Manifest: m}
	for _, sensor := range m.Sensors {
		file.Sensors = append(file.Sensors, storedSensor(sensor))
	}
	data, err := json.Marshal(file)
	if err != nil {
		return nil, err
	}
	m.Checksum = manifestChecksum(data)
	data, err = json.MarshalIndent(file, "", " ")
	return append(data, '\n'), err
}

// checkWritable refuses a dataset whose new columns and keys this build would drop.
func (m *Manifest) checkWritable() error {
	if m.Layout > Layout {
		return schema.BadInput("the dataset was made by Beamloom %s, and this older one can only read it: install a newer one",
			m.Build)
	}
	return nil
}

// manifestChecksum hashes the keys in sorted order and without spaces, so that line ends and indentation do not count.
func manifestChecksum(data []byte) string {
	var keys map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&keys) // it has been encoded or decoded once
	delete(keys, "checksum")
	canonical, _ := json.Marshal(keys)
	return fmt.Sprintf("%x", sha256.Sum256(canonical))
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
		return m, damagedManifest(path, fmt.Sprint("it is not a Beamloom manifest: ", err))
	}
	if m.Format < 1 || m.ShardEpisodes < 1 || m.Episodes < 0 || m.Episodes > maxEpisodes {
		return m, damagedManifest(path, "it is not a Beamloom manifest: it lacks a valid format, episodes or shard_episodes")
	}
	if (m.Checksum != "" || m.Layout > 0 || m.Files != nil) && m.Checksum != manifestChecksum(data) {
		return m, damagedManifest(path, "it fails its checksum, so it has been edited")
	}
	names := slices.Collect(maps.Keys(m.Files))
	for _, input := range m.Inputs {
		if _, listed := m.Files[input.Copy]; input.Copy != "" && !listed {
			return m, damagedManifest(path, "it has no checksum for "+input.Copy)
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !filepath.IsLocal(name) }); i >= 0 {
		return m, damagedManifest(path, "it names a file outside the dataset: "+names[i])
	}
	for _, sensor := range file.Sensors {
		m.Sensors = append(m.Sensors, schema.Sensor(sensor))
	}
	return m, nil
}

// ManifestRemedy is what to do about a damaged manifest.
const ManifestRemedy = "restore it from a copy, or delete it and run generate with the dataset's scenario"

func damagedManifest(path string, cause any) error {
	return schema.BadInput("%w; %s", damaged(path, cause), ManifestRemedy)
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
