// Package sketch works out the lines that pictures of a link are made of: rays, boxes and zones in the world, and
// where a camera sees them. It draws nothing itself.
package sketch

import (
	"cmp"
	"math"
	"slices"

	"beamloom/schema"
	"beamloom/schema/dataset"
)

// Stroke is a line in a picture: column and row of one end, then of the other.
type Stroke [4]float64

// Lens is a camera at its place.
type Lens struct {
	schema.Frame
	schema.Camera
}

// Sees returns where a point appears, if it lies in the picture.
func (l Lens) Sees(pointM schema.Vec3) (column, row float64, seen bool) {
	localM := l.LocalPoint(pointM)
	column, row = l.Project(localM)
	return column, row, localM.X >= nearestM && l.holds(column, row)
}

const nearestM = 0.05

func (l Lens) holds(column, row float64) bool {
	return column >= 0 && column <= float64(l.Width) && row >= 0 && row <= float64(l.Height)
}

// Strokes returns the parts of the lines that lie in the picture, whatever stands in front of them.
func (l Lens) Strokes(linesM ...[]schema.Vec3) []Stroke {
	left, up := l.Reach()
	// clearances is positive throughout for a point, in the lens's frame, that is within its reach.
	clearances := func(m schema.Vec3) [5]float64 {
		return [5]float64{m.X - nearestM, left*m.X - m.Y, left*m.X + m.Y, up*m.X - m.Z, up*m.X + m.Z}
	}
	strokes := []Stroke{}
	for _, lineM := range linesM {
		for i := 1; i < len(lineM); i++ {
			fromM, toM := l.LocalPoint(lineM[i-1]), l.LocalPoint(lineM[i])
			start, end, atEnd := 0.0, 1.0, clearances(toM)
			for side, a := range clearances(fromM) {
				switch b := atEnd[side]; {
				case a < 0 && b < 0:
					end = 0
				case a < 0:
					start = max(start, a/(a-b))
				case b < 0:
					end = min(end, a/(a-b))
				}
			}
			if start < end {
				strokes = l.appendLine(strokes, fromM.AddScaled(toM.Sub(fromM), start), fromM.AddScaled(toM.Sub(fromM), end))
			}
		}
	}
	return strokes
}

// appendLine takes a line of the lens's frame. One that distortion bends becomes several strokes.
func (l Lens) appendLine(strokes []Stroke, fromM, toM schema.Vec3) []Stroke {
	var s Stroke
	s[2], s[3] = l.Project(fromM)
	if l.Distortion == (schema.Distortion{}) {
		column, row := l.Project(toM)
		return append(strokes, Stroke{s[2], s[3], column, row})
	}
	const piecesPerFocalLength = 20
	from, span := fromM.Scale(1/fromM.X), toM.Scale(1/toM.X).Sub(fromM.Scale(1/fromM.X))
	pieces := 1 + int(piecesPerFocalLength*span.Length())
	for piece := range pieces {
		s[0], s[1] = s[2], s[3]
		s[2], s[3] = l.Project(from.AddScaled(span, float64(piece+1)/float64(pieces)))
		if l.holds((s[0]+s[2])/2, (s[1]+s[3])/2) {
			strokes = append(strokes, s)
		}
	}
	return strokes
}

// BoxStrokes outlines a stored box in its camera's picture. It uses no pose but the camera's tilt, so it shows the
// box as a reader of the dataset gets it.
func BoxStrokes(camera schema.Sensor, box schema.Box) []Stroke {
	lens := Lens{schema.Pose{TiltRad: camera.Mounting.TiltRad}.Frame(), *camera.Camera}
	return lens.Strokes(BoxLines(lens.WorldPoint(box.CenterM), box.SizeM, box.YawRad)...)
}

// SensorPose places one of a row's sensors in the world. It is not found if the dataset lacks the carrier's pose.
func SensorPose(stations []dataset.Station, sample *dataset.Sample, sensor schema.Sensor) (_ schema.Pose, found bool) {
	for _, station := range stations {
		if station.Name == sensor.Station {
			return station.Carrier().Mount(sensor.Mounting), true
		}
	}
	if receiver, found := sample.FindVehicle(sample.Receiver); found && sensor.Station == "" {
		return receiver.Roof().Mount(sensor.Mounting), true
	}
	return schema.Pose{}, false
}

// CamerasInTurn returns the receiver's cameras counter-clockwise from forward, and then each station's.
func CamerasInTurn(sensors []schema.Sensor) []schema.Sensor {
	cameras := slices.DeleteFunc(slices.Clone(sensors), func(s schema.Sensor) bool { return s.Camera == nil })
	turn := func(s schema.Sensor) float64 { return math.Mod(s.Mounting.YawRad+4*math.Pi, 2*math.Pi) }
	slices.SortStableFunc(cameras, func(a, b schema.Sensor) int {
		return cmp.Or(cmp.Compare(a.Station, b.Station), cmp.Compare(turn(a), turn(b)))
	})
	return cameras
}
