package body

import (
	"maps"
	"slices"

	"beamloom/schema"
)

// Design is a body that is stretched to each vehicle's size.
type Design struct {
	// Name is what schema.Vehicle.Body calls it. It is empty for the plain body of a kind, which is a box to the radio.
	Name string
	Kind Kind
	// Misfit is the mean distance between the top of a user's mesh and that of the hull fitted to it, as a share of the height.
	Misfit float64
	// hull is what the radio meets, in a box of size 1. The sensors see it on wheels, or else a user's mesh.
	hull, mesh []Face
	// isOpen marks a hull that is not known to be closed and to look outwards.
	isOpen  bool
	wheels  wheels
	outline outline
}

// Hull returns the faces that the radio meets, in a box of this size. It also reports whether they are known to close
// round the body and look outwards.
func (d *Design) Hull(sizeM schema.Vec3) (faces []Face, closed bool) {
	return stretched(d.hull, sizeM), !d.isOpen
}

func stretched(faces []Face, sizeM schema.Vec3) []Face {
	faces = slices.Clone(faces)
	for i := range faces {
		cornersM := make([]schema.Vec3, len(faces[i].CornersM))
		for j, c := range faces[i].CornersM {
			cornersM[j] = schema.V(c.X*sizeM.X, c.Y*sizeM.Y, c.Z*sizeM.Z)
		}
		faces[i].CornersM = cornersM
	}
	return faces
}

var plainDesigns = func() (plain [Kinds]Design) {
	for kind := range Kinds {
		plain[kind].Kind = kind
	}
	return plain
}()

// Catalog holds the designs of a scene's own bodies. Every catalog, nil included, also has the built-in ones.
type Catalog map[string]*Design

// DesignOf returns the design that a vehicle names, or else the plain one of its kind.
func (c Catalog) DesignOf(vehicle schema.Vehicle) *Design {
	if vehicle.Body != "" {
		if at := slices.IndexFunc(shapedDesigns, func(d *Design) bool { return d.Name == vehicle.Body }); at >= 0 {
			return shapedDesigns[at]
		}
		if own := c[vehicle.Body]; own != nil {
			return own
		}
	}
	return &plainDesigns[KindOf(vehicle)]
}

// Shape is one vehicle's body. Equal shapes have equal faces.
type Shape struct {
	*Design
	SizeM schema.Vec3
	// Pose is how a walker or a cyclist holds the limbs.
	Pose int
}

// ShapeOf returns a vehicle's body.
func (c Catalog) ShapeOf(vehicle schema.Vehicle) Shape {
	return Shape{c.DesignOf(vehicle), vehicle.SizeM, poseOf(vehicle)}
}

// Faces returns what the sensors see.
func (s Shape) Faces() []Face {
	switch {
	case s.mesh != nil:
		return stretched(s.mesh, s.SizeM)
	case s.hull != nil:
		return s.wheels.appendTo(stretched(s.hull, s.SizeM), s.SizeM)
	case s.Kind > Truck:
		return figureOf(s.Kind, s.Pose, s.SizeM)
	}
	return Faces(s.Kind, s.SizeM)
}

// Mesh is Faces as triangles, for outside sensor engines. Frame places it.
func (s Shape) Mesh() schema.Mesh { return MeshOf(s.Faces(), func(Part) bool { return true }) }

// MeshOf cuts the faces of some parts into triangles, which share their equal corners.
func MeshOf(faces []Face, takes func(Part) bool) (mesh schema.Mesh) {
	numbers := map[schema.Vec3]int32{}
	numberOf := func(cornerM schema.Vec3) int32 {
		if _, known := numbers[cornerM]; !known {
			numbers[cornerM], mesh.VerticesM = int32(len(mesh.VerticesM)), append(mesh.VerticesM, cornerM)
		}
		return numbers[cornerM]
	}
	for _, face := range faces {
		for c, i := face.CornersM, 2; i < len(c) && takes(face.Part); i++ {
			mesh.Triangles = append(mesh.Triangles, [3]int32{numberOf(c[0]), numberOf(c[i-1]), numberOf(c[i])})
		}
	}
	return mesh
}

// Designs lists the catalog's designs and the built-in ones, the plain ones included.
func (c Catalog) Designs() []*Design {
	all := slices.AppendSeq(slices.Clone(shapedDesigns), maps.Values(c))
	for kind := range plainDesigns {
		all = append(all, &plainDesigns[kind])
	}
	return all
}

// RadioMeshes is RadioFaces for engines that know only metal and glass.
func (c Catalog) RadioMeshes(vehicle schema.Vehicle) (metal, glass schema.Mesh) {
	if vehicle.Body == "" {
		return Box(vehicle), glass
	}
	faces := c.RadioFaces(vehicle)
	return MeshOf(faces, func(part Part) bool { return part != Glass }), MeshOf(faces, func(part Part) bool { return part == Glass })
}

// RadioFaces returns what the radio meets of a road vehicle, in the world's frame.
func (c Catalog) RadioFaces(vehicle schema.Vehicle) []Face {
	design := c.DesignOf(vehicle)
	if design.hull == nil {
		return boxFaces(vehicle)
	}
	faces, frame := stretched(design.hull, vehicle.SizeM), vehicle.Frame()
	for _, face := range faces {
		for i, cornerM := range face.CornersM {
			face.CornersM[i] = frame.WorldPoint(cornerM)
		}
	}
	return faces
}
