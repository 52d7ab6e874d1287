package schema

import (
	"cmp"
	"math"
)

// Class is what sort of thing a Vehicle is. Its zero value is a road vehicle.
type Class string

// The classes.
const (
	RoadVehicle Class = ""
	Pedestrian  Class = "pedestrian"
	Cyclist     Class = "cyclist"
	Drone       Class = "drone"
)

const roadVehicleName = "vehicle"

// String is the name that files give the class.
func (c Class) String() string { return cmp.Or(string(c), roadVehicleName) }

// ClassNamed is the inverse of String.
func ClassNamed(name string) Class {
	if name == roadVehicleName {
		return RoadVehicle
	}
	return Class(name)
}

// Vehicle is one vehicle at one instant. The radio bounces off a road vehicle, and any other absorbs.
type Vehicle struct {
	ID          string
	Type        string
	CenterM     Vec3
	SizeM       Vec3 // length, width, height
	YawRad      float64
	VelocityMps Vec3
	// Receiver marks a vehicle whose radio and sensors are simulated in this snapshot.
	Receiver bool
	Class    Class
	// PitchRad lowers the nose and RollRad then lowers the right side.
	PitchRad, RollRad float64
	// MountM moves a receiver's devices from the middle of its top, forward, left and up. The run sets it, not the engine.
	MountM Vec3
	// Body names a road vehicle's design, or one of Scene.Bodies. Without one it is a level metal box to the radio. The run
	// sets it too.
	Body string
}

// Frame is the frame in which the vehicle's body is given, with its pitch and roll.
func (v Vehicle) Frame() Frame {
	f := Pose{PositionM: v.CenterM, YawRad: v.YawRad, TiltRad: v.PitchRad}.Frame()
	sin, cos := math.Sincos(v.RollRad)
	f.Left, f.Up = f.Left.Scale(cos).AddScaled(f.Up, sin), f.Up.Scale(cos).AddScaled(f.Left, -sin)
	return f
}

// AntennaPose is Roof().Mount for an antenna. It stays level, but on a shaped body its place follows the pitch and roll, or
// a slope would sink it into the metal.
func (v Vehicle) AntennaPose(mounting Pose) Pose {
	pose := v.Roof().Mount(mounting)
	if v.Body != "" && (v.PitchRad != 0 || v.RollRad != 0) {
		pose.PositionM = v.Frame().WorldPoint(mounting.PositionM.Add(v.MountM).Add(Vec3{Z: v.SizeM.Z / 2}))
	}
	return pose
}

// Roof is the level frame in which the vehicle's devices are mounted: the middle of its top, moved by MountM.
func (v Vehicle) Roof() Pose {
	top := Pose{PositionM: v.CenterM.Add(Vec3{Z: v.SizeM.Z / 2}), YawRad: v.YawRad}
	if v.MountM == (Vec3{}) {
		return top
	}
	return top.Mount(Pose{PositionM: v.MountM})
}

// Snapshot is every vehicle's pose at one instant.
type Snapshot struct {
	TimeS    float64
	Vehicles []Vehicle
	// Aspects says what each of the scene's Signals shows. It is nil if the traffic does not know.
	Aspects []Aspect
}

// Episode is one vehicle initialisation and the snapshots that follow. A snapshot's number is its index.
type Episode struct {
	Number    int
	Snapshots []Snapshot
}

// Stamp names the instant that a result was made from.
type Stamp struct{ Episode, Snapshot int }
