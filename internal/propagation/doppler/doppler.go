// Package doppler works out the Doppler shift of a path.
package doppler

import (
	"math"

	"beamloom/schema"
)

// Way adds up how fast a path shortens. To first order only each point's motion along its two legs changes the length,
// by Fermat's principle.
type Way struct {
	direction  schema.Vec3
	closingMps float64
}

// Turn takes the way through a point that moves, and on in a unit direction. The transmitter is the first point, and
// the receiver the last, from which the direction is zero.
func (w *Way) Turn(velocityMps, onward schema.Vec3) {
	w.closingMps, w.direction = w.closingMps+velocityMps.Dot(onward.Sub(w.direction)), onward
}

// ShiftHz is the shift of a way that has reached its receiver.
func (w *Way) ShiftHz(wavelengthM float64) float64 { return w.closingMps / wavelengthM }

// Shift is a path's shift in hertz, for tracers that see only a still scene. A point within toleranceM of a vehicle's
// box moves with it, and any other stands still.
func Shift(link schema.Link, path schema.Path, vehicles []schema.Vehicle, settings schema.RadioSettings, toleranceM float64,
) float64 {
	var way Way
	way.Turn(link.Tx.VelocityMps, schema.FromAngles(path.DepartureAzimuthRad, path.DepartureZenithRad))
	last := schema.FromAngles(path.ArrivalAzimuthRad, path.ArrivalZenithRad).Scale(-1)
	for i, pointM := range path.PointsM {
		onward := last
		if i+1 < len(path.PointsM) {
			onward = way.direction
			if path.PointsM[i+1] != pointM { // a corner's two points may print alike
				onward = path.PointsM[i+1].Sub(pointM).Unit()
			}
		}
		way.Turn(velocityAt(pointM, vehicles, toleranceM), onward)
	}
	way.direction = last
	way.Turn(link.Rx.VelocityMps, schema.Vec3{})
	return way.ShiftHz(schema.SpeedOfLightMps / (1 + settings.Air.Refractivity*1e-6) / settings.FrequencyHz)
}

func velocityAt(pointM schema.Vec3, vehicles []schema.Vehicle, toleranceM float64) schema.Vec3 {
	for _, vehicle := range vehicles {
		if vehicle.Body == "" { // a box is level
			vehicle.PitchRad, vehicle.RollRad = 0, 0
		}
		local := vehicle.Frame().LocalPoint(pointM)
		half := vehicle.SizeM.Scale(0.5)
		if max(math.Abs(local.X)-half.X, math.Abs(local.Y)-half.Y, math.Abs(local.Z)-half.Z) <= toleranceM {
			return vehicle.VelocityMps
		}
	}
	return schema.Vec3{}
}
