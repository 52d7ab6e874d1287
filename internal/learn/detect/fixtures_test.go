package detect

import (
	"math"
	"slices"

	"beamloom/schema"
)

var sizesM = map[string]schema.Vec3{"bus": schema.V(11, 3, 3.3), "car": schema.V(4, 1.8, 1.5)}

// The roof is a car's.
const testGroundM = -1.5

func testFleet() *Fleet {
	fleet := &Fleet{Ground: Typical{testGroundM, 0.2}}
	for _, name := range []string{"bus", "car"} {
		sizeM := sizesM[name]
		fleet.Kinds = append(fleet.Kinds, Kind{name, [3]Typical{{sizeM.X - 0.1, 0.3}, {sizeM.Y, 0}, {sizeM.Z, 0.1}}})
	}
	return fleet
}

func vehicle(kind string, xM, yM, yawDeg float64) schema.Box {
	return schema.Box{
		ID: kind, Type: kind, CenterM: schema.V(xM, yM, testGroundM+sizesM[kind].Z/2), SizeM: sizesM[kind],
		YawRad: schema.Radians(yawDeg), VisiblePixels: 10_000,
	}
}

func camera(width, height int, fieldDeg, yawDeg, tiltDeg float64) schema.Sensor {
	return schema.Sensor{
		Camera: &schema.Camera{Width: width, Height: height, FieldOfViewRad: schema.Radians(fieldDeg)},
		Mounting: schema.Pose{
			PositionM: schema.V(0.3, -0.2, 0.5), YawRad: schema.Radians(yawDeg), TiltRad: schema.Radians(tiltDeg),
		},
	}
}

// photograph draws a box in red on grey, with the camera as package schema defines it.
func photograph(sensor schema.Sensor, box schema.Box) Photo {
	optics, frame, body := sensor.Camera, sensor.Mounting.Frame(), frameOf(&box)
	rgb := slices.Repeat([]uint8{90}, 3*optics.Width*optics.Height)
	for at := range len(rgb) / 3 {
		ray := frame.WorldDirection(optics.Ray(float64(at%optics.Width)+0.5, float64(at/optics.Width)+0.5))
		if EntryDepthM(body.LocalPoint(frame.OriginM), body.LocalDirection(ray), box.SizeM.Scale(0.5)) > 0 {
			rgb[3*at] = 250
		}
	}
	box.CenterM, box.YawRad = frame.LocalPoint(box.CenterM), box.YawRad-sensor.Mounting.YawRad
	return Photo{RGB: Shrink(sensor, rgb), Boxes: []schema.Box{box}}
}

type photos []Photo

func (p photos) Len() int { return len(p) }

func (p photos) Read(index int, photo *Photo) error {
	*photo = p[index]
	return nil
}

func sameBox(a, b schema.Box, withinM float64) bool {
	return a.Type == b.Type && a.CenterM.Sub(b.CenterM).Length() < withinM && a.SizeM.Sub(b.SizeM).Length() < withinM &&
		math.Abs(wrap(a.YawRad-b.YawRad)) < withinM/4
}
