package view

import (
	"cmp"
	"strconv"

	"beamloom/internal/scene/body"
	"beamloom/internal/sketch"
	"beamloom/schema"
)

type vehicleOutline struct {
	ID       string  `json:"id"`
	Body     string  `json:"body"`
	CenterM  point   `json:"centerM"`
	SizeM    point   `json:"sizeM"`
	YawRad   float64 `json:"yawRad"`
	PitchRad float64 `json:"pitchRad"`
	RollRad  float64 `json:"rollRad"`
	SpeedMps float64 `json:"speedMps"`
	Flies    bool    `json:"flies,omitempty"`
}

func bodyName(design *body.Design) string { return cmp.Or(design.Name, strconv.Itoa(int(design.Kind))) }

func (p *place) outlineVehicle(v schema.Vehicle) vehicleOutline {
	return vehicleOutline{
		v.ID, bodyName(p.bodies.DesignOf(v)), v.CenterM.Array(), v.SizeM.Array(), v.YawRad, v.PitchRad, v.RollRad,
		v.VelocityMps.Length(), v.Class == schema.Drone,
	}
}

type faceOutline struct {
	Corners []point `json:"corners"`
	// Tone scales the vehicle's colour.
	Tone float64 `json:"tone"`
}

// outlineBodies returns each body by its name, in a box of size 1, which the page stretches to the vehicle's.
func (p *place) outlineBodies() map[string][]faceOutline {
	// The wheels are round at these sizes.
	usualM := [body.Kinds]schema.Vec3{
		body.Car: schema.V(4.2, 1.8, 1.55), body.Van: schema.V(5.2, 2.3, 2.4),
		body.Bus: schema.V(10.5, 2.8, 3.3), body.Truck: schema.V(12, 2.5, 4.2),
	}
	shapes := map[string][]faceOutline{}
	for _, design := range p.bodies.Designs() {
		sizeM := cmp.Or(usualM[design.Kind], schema.V(1, 1, 1))
		faces := body.Shape{Design: design, SizeM: sizeM}.Faces()
		if design.Misfit > 0 { // the rays lie on the hull, and not on the user's mesh
			faces, _ = design.Hull(sizeM)
		}
		shapes[bodyName(design)] = each(faces, func(face body.Face) faceOutline {
			outline := faceOutline{Tone: 1, Corners: each(face.CornersM, func(c schema.Vec3) point {
				return point{c.X / sizeM.X, c.Y / sizeM.Y, c.Z / sizeM.Z}
			})}
			switch lowM, _ := sketch.Bounds(face.CornersM); {
			case face.Part == body.Wheel || face.Part == body.Tread:
				outline.Tone = 0.18
			case face.Part == body.Glass || design.Name == "" && face.Part != body.Top && lowM.Z > 0: // or a plain body's cabin
				outline.Tone = 0.55
			}
			return outline
		})
	}
	return shapes
}
