package dataset

import (
	"slices"
	"strings"

	"beamloom/schema"
)

// Key names a link. In a link between vehicles, Station is the sender's id.
type Key struct {
	Episode, Snapshot int
	Station, Receiver string
}

// Sample is one row of the samples table.
type Sample struct {
	Key
	// Group is the receiver's. It is stored if the manifest has Groups.
	Group                    string
	TimeS                    float64
	TxPositionM, RxPositionM schema.Vec3
	// TxYawRad and RxYawRad are the antennas' yaws in the world, mounting included.
	TxYawRad, RxYawRad float64
	LOS                bool
	Blocker            string
	Paths              []schema.Path
	// OtherPaths has those of the other carriers, by band. In a view of a band, the main carrier has the empty name.
	OtherPaths map[string][]schema.Path
	Vehicles   []schema.Vehicle
	// Weather is the episode's. It is stored if Manifest.Weather is set.
	Weather schema.Weather
	// Aspects says what each of Manifest.Signals shows. It is empty if the traffic does not know.
	Aspects []schema.Aspect
	// Readings holds each sensor's data by the sensor's name.
	Readings map[string]Reading
	// Arrays holds the bytes of each of Manifest.Arrays by its name.
	Arrays map[string][]byte
	// SourceSplit is the split that an import's source gives. It is stored if Manifest.SourceSplits is set.
	SourceSplit string
}

// Reading is one sensor's data for one link, encoded by package blob. An empty blob is stored as null.
type Reading struct {
	Image, Depth, Mask []byte
	Boxes              []schema.Box
	Sweep, Intensities []byte
	Echoes             []byte
	// TruePositionM is a GNSS antenna's. ReportedPosition adds the error.
	TruePositionM *schema.Vec3
}

const keyColumns = 4

func keyFields[T any](key func(*T) *Key) []field[T] {
	return []field[T]{
		member("episode", integer, func(row *T) *int { return &key(row).Episode }),
		member("snapshot", integer, func(row *T) *int { return &key(row).Snapshot }),
		member("station", text, func(row *T) *string { return &key(row).Station }),
		member("receiver", text, func(row *T) *string { return &key(row).Receiver }),
	}
}

func vehicleRecord(layout int) codec[schema.Vehicle] {
	fields := []field[schema.Vehicle]{
		member("id", text, func(v *schema.Vehicle) *string { return &v.ID }),
		member("type", text, func(v *schema.Vehicle) *string { return &v.Type }),
		member("center_m", vector, func(v *schema.Vehicle) *schema.Vec3 { return &v.CenterM }),
		member("size_m", vector, func(v *schema.Vehicle) *schema.Vec3 { return &v.SizeM }),
		member("yaw_rad", number, func(v *schema.Vehicle) *float64 { return &v.YawRad }),
		member("velocity_mps", vector, func(v *schema.Vehicle) *schema.Vec3 { return &v.VelocityMps }),
		member("receiver", boolean, func(v *schema.Vehicle) *bool { return &v.Receiver }),
	}
	if layout >= 1 {
		fields = append(fields,
			field[schema.Vehicle]{"class", converted(text, func(v *schema.Vehicle) string { return v.Class.String() },
				func(v *schema.Vehicle, name string) { v.Class = schema.ClassNamed(name) })},
			member("pitch_rad", number, func(v *schema.Vehicle) *float64 { return &v.PitchRad }),
			member("roll_rad", number, func(v *schema.Vehicle) *float64 { return &v.RollRad }),
			member("mount_m", vector, func(v *schema.Vehicle) *schema.Vec3 { return &v.MountM }),
			member("body", text, func(v *schema.Vehicle) *string { return &v.Body }))
	}
	return record(fields...)
}

func hasBytes(blob *[]byte) bool { return len(*blob) > 0 }

func sampleFields(m *Manifest) []field[Sample] {
	truth, data := sensorFields(m.Sensors)
	fields := keyFields(func(s *Sample) *Key { return &s.Key })
	for _, f := range append([]field[Sample]{
		member("time_s", number, func(s *Sample) *float64 { return &s.TimeS }),
		member("tx_position_m", vector, func(s *Sample) *schema.Vec3 { return &s.TxPositionM }),
		member("rx_position_m", vector, func(s *Sample) *schema.Vec3 { return &s.RxPositionM }),
		member("tx_yaw_rad", number, func(s *Sample) *float64 { return &s.TxYawRad }),
		member("rx_yaw_rad", number, func(s *Sample) *float64 { return &s.RxYawRad }),
		member("los", boolean, func(s *Sample) *bool { return &s.LOS }),
		member("blocker", text, func(s *Sample) *string { return &s.Blocker }),
		m.pathsField(""),
		member("vehicles", list(vehicleRecord(m.Layout)), func(s *Sample) *[]schema.Vehicle { return &s.Vehicles }),
	}, truth...) {
		known := !slices.Contains(m.Absent, f.name)
		fields = append(fields, field[Sample]{f.name, nullable(f.codec, func(*Sample) bool { return known })})
	}
	fields = slices.Concat(fields, m.bandFields(), data)
	for _, array := range m.Arrays {
		bytes := rawArray
		if array.Name == ChannelColumn || strings.HasPrefix(array.Name, "points_") {
			bytes = denseArray
		}
		fields = append(fields, field[Sample]{array.Name,
			via(entry(array.Name, nullable(bytes, hasBytes)), func(s *Sample) *map[string][]byte { return &s.Arrays })})
	}
	if len(m.Groups) > 0 {
		fields = append(fields, member(GroupColumn, text, func(s *Sample) *string { return &s.Group }))
	}
	if m.Weather {
		fields = append(fields,
			member("rain_mm_per_h", number, func(s *Sample) *float64 { return &s.Weather.RainMmPerH }),
			member("visibility_m", nullable(number, func(m *float64) bool { return *m != 0 }),
				func(s *Sample) *float64 { return &s.Weather.VisibilityM }),
			member("hour", pointer(number), func(s *Sample) **float64 { return &s.Weather.Hour }))
	}
	if len(m.Signals) > 0 {
		aspect := converted(text, func(a *schema.Aspect) string { return string(*a) }, func(a *schema.Aspect, name string) { *a = schema.Aspect(name) })
		fields = append(fields, member("signals", list(aspect), func(s *Sample) *[]schema.Aspect { return &s.Aspects }))
	}
	if m.SourceSplits {
		fields = append(fields, member("source_split", text, func(s *Sample) *string { return &s.SourceSplit }))
	}
	return fields
}

func entry[V any](name string, of codec[V]) codec[map[string]V] {
	return converted(of, func(m *map[string]V) V { return (*m)[name] }, func(m *map[string]V, value V) {
		if *m == nil {
			*m = map[string]V{}
		}
		(*m)[name] = value
	})
}

// Vehicle returns the snapshot's vehicle with this id, or the zero vehicle.
func (s *Sample) Vehicle(id string) schema.Vehicle {
	vehicle, _ := s.FindVehicle(id)
	return vehicle
}

// FindVehicle is Vehicle, and reports whether there is one.
func (s *Sample) FindVehicle(id string) (schema.Vehicle, bool) {
	if i := slices.IndexFunc(s.Vehicles, func(v schema.Vehicle) bool { return v.ID == id }); i >= 0 {
		return s.Vehicles[i], true
	}
	return schema.Vehicle{}, false
}
