package twin

import (
	"math"

	"beamloom/schema"
)

// lanes are those of a straight road. A nil one has none.
type lanes struct {
	*schema.Road
	frame schema.Frame
	// yawRad is that of the forward lanes.
	yawRad float64
}

func lanesOf(road *schema.Road) *lanes {
	yawRad, _ := road.ToM.Sub(road.FromM).Angles()
	return &lanes{road, schema.Pose{PositionM: road.FromM, YawRad: yawRad}.Frame(), yawRad}
}

// nearest returns the step to the middle of the vehicle's lane, and that lane's heading. A vehicle that is askew or
// astride two lanes has none.
func (l *lanes) nearest(v *schema.Vehicle, mostAskewRad float64) (stepM schema.Vec3, yawRad float64, found bool) {
	const mostOffCentre = 0.4 // of a lane's width
	if l == nil || math.Abs(math.Remainder(v.YawRad-l.yawRad, math.Pi)) > mostAskewRad {
		return stepM, 0, false
	}
	across := l.frame.LocalPoint(v.CenterM).Y / l.LaneWidthM
	lane := math.Floor(across)
	if lane < -float64(l.ForwardLanes) || lane >= float64(l.BackwardLanes) || math.Abs(lane+0.5-across) > mostOffCentre {
		return stepM, 0, false
	}
	if yawRad = l.yawRad; lane >= 0 {
		yawRad += math.Pi
	}
	return l.frame.Left.Scale((lane + 0.5 - across) * l.LaneWidthM), yawRad, true
}

// place puts a box that was seen from eyeM in its lane, if it has one.
//
// A camera is surer of a bearing than of a distance, so the box moves mostly along the line of sight: the step is the
// likeliest error, under those two deviations, that ends in the lane's middle.
func (l *lanes) place(v *schema.Vehicle, eyeM schema.Vec3) (inLane bool) {
	const mostAskewRad, bearingToDistanceError = 0.12, 0.3
	stepM, yawRad, found := l.nearest(v, mostAskewRad)
	if !found {
		return false
	}
	bearingRad, _ := l.frame.LocalDirection(v.CenterM.Sub(eyeM)).Angles()
	sin, cos := math.Sincos(bearingRad)
	const ratio = bearingToDistanceError * bearingToDistanceError
	alongM := stepM.Dot(l.frame.Left) * sin * cos * (1 - ratio) / (sin*sin + ratio*cos*cos)
	v.CenterM, v.YawRad = v.CenterM.Add(stepM).AddScaled(l.frame.Forward, alongM), yawRad
	return true
}
