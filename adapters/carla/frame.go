package carla

import (
	"math"

	"beamloom/schema"
)

// CARLA's frame is left-handed: it is ours with y negated. Its angles are in degrees, and a positive pitch looks up.

func toCARLA(v schema.Vec3) [3]float64 { return [3]float64{v.X, -v.Y, v.Z} }

func fromCARLA(v [3]float64) schema.Vec3 { return schema.V(v[0], -v[1], v[2]) }

type transform struct {
	LocationM                 [3]float64
	PitchDeg, YawDeg, RollDeg float64
}

// axes is a transform as CARLA's client works it out, so comparing them also checks our angles.
type axes struct{ LocationM, Forward, Up [3]float64 }

func (a axes) near(b axes) bool {
	apart := func(u, v [3]float64) float64 { return fromCARLA(u).Sub(fromCARLA(v)).Length() }
	return apart(a.LocationM, b.LocationM) < 0.002 && apart(a.Forward, b.Forward) < 5e-4 && apart(a.Up, b.Up) < 5e-4
}

func moveTo(id int, f schema.Frame) move {
	yawRad, zenithRad := f.Forward.Angles()
	return move{
		ID: id, want: axes{toCARLA(f.OriginM), toCARLA(f.Forward), toCARLA(f.Up)},
		To: transform{
			LocationM: toCARLA(f.OriginM), PitchDeg: 90 - schema.Degrees(zenithRad), YawDeg: -schema.Degrees(yawRad),
			RollDeg: schema.Degrees(math.Atan2(f.Left.Z, f.Up.Z)),
		},
	}
}

func (a actor) sizeM() schema.Vec3 { return schema.FromArray(a.ExtentM).Scale(2) }

// moveBox puts the actor's bounding box on the vehicle's. The actor's origin is not the middle of that box.
func (a actor) moveBox(vehicle schema.Vehicle) move {
	frame := vehicle.Frame()
	frame.OriginM = frame.WorldPoint(fromCARLA(a.CenterM).Scale(-1))
	return moveTo(a.ID, frame)
}
