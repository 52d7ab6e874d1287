package schema

// Sensor is a device of one kind, whose calibration is the only one that is set.
type Sensor struct {
	Name string
	// Station names the carrier. It is empty for a sensor that receivers carry.
	Station string
	// Group names those receivers' group. It is empty if they all do.
	Group string `json:",omitzero"`
	// Mounting is relative to the station's position or to the middle of the vehicle's roof.
	Mounting Pose
	Camera   *Camera
	Lidar    *Lidar
	Radar    *Radar
	Gnss     *Gnss
}

// Camera has square pixels and looks along its forward axis.
type Camera struct {
	Width, Height  int
	FieldOfViewRad float64 // horizontal
	Depth, Mask    bool
	// Natural asks the built-in engine for a photograph's look, in place of flat colours.
	Natural    bool       `json:",omitzero"`
	Distortion Distortion `json:",omitzero"`
	// BlurPx and NoiseLevels are the deviations of Gaussians, the second in the picture's 8-bit levels.
	BlurPx, NoiseLevels float64 `json:",omitzero"`
}

// Lidar is a spinning scanner whose lasers share one origin. Ray number step·len(ElevationsRad) + laser has the
// azimuth step·AzimuthStepRad, counter-clockwise from the forward axis.
type Lidar struct {
	ElevationsRad  []float64
	AzimuthSteps   int
	AzimuthStepRad float64
	RangeM         float64
	Intensity      bool
}

// Placement is one sensor at one instant.
type Placement struct {
	Sensor string
	// Carrier is the id of the vehicle that carries the sensor, which the sensor does not see. It is empty on a station.
	Carrier string
	Pose    Pose
}

// Picture is what a camera saw. Rows run from the top and columns from the left.
type Picture struct {
	Width, Height int
	RGB           []uint8
	DepthM        []float32 // along the forward axis, 0 for sky; nil unless asked for
	Mask          []uint16  // 1 + the vehicle's index in the snapshot, or 0; nil unless asked for
	Boxes         []Box
}

// Box is a vehicle that a camera sees, in the camera's frame: x forward, y left, z up.
type Box struct {
	ID, Type       string
	CenterM, SizeM Vec3
	YawRad         float64
	VisiblePixels  int
}

// Capture is one sensor's result, with the placement that the engine used. A GNSS receiver's has nothing else.
type Capture struct {
	Placement
	Picture *Picture
	RangesM []float32 // a LIDAR's noise-free range for each ray, 0 for no return
	// Intensities has one for each ray of a LIDAR that measures them, and 0 exactly where there is no return.
	Intensities []uint8
	Echoes      []Echo
}

// SensorFrame is a sensor engine's answer for one snapshot, with the captures in the order asked.
type SensorFrame struct {
	Stamp
	Captures []Capture
	// More says that the snapshot's captures go on in the next frame, so that an engine need not hold them all at once.
	More bool
}
