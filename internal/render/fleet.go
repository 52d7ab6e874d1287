package render

import (
	"cmp"
	"slices"

	"beamloom/internal/render/texture"
	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// model is a body of one design and size, in the vehicle's frame.
type model struct {
	shape  body.Shape
	faces  []modelFace
	panels []panel // the natural look's, once it has needed them
}

type modelFace struct {
	polygon
	part body.Part
	u, v affine // in the units of the part's texture
}

func newModel(shape body.Shape) *model {
	m := &model{shape: shape}
	share := func(direction schema.Vec3) affine {
		return affine{direction.Scale(1 / direction.Dot(shape.SizeM)), 0.5}
	}
	for _, face := range shape.Faces() {
		f := modelFace{polygon: newPolygon(face.CornersM), part: face.Part, v: share(height.gradient)}
		switch face.Part {
		case body.Side:
			f.u = share(alongRoad.gradient)
		case body.Wheel:
			hub, perM := f.bounds.centre(), 2/(f.bounds.high.Z-f.bounds.low.Z)
			f.u, f.v = through(hub, schema.V(perM, 0, 0)), through(hub, schema.V(0, 0, perM))
		default:
			f.u = share(acrossRoad.gradient)
		}
		m.faces = append(m.faces, f)
	}
	return m
}

// vehicle is one on the stage.
type vehicle struct {
	schema.Vehicle
	number int // 1 + its index in the snapshot
	frame  schema.Frame
	bounds box
	model  *model
	// People share the models of one size, which stretch takes to their own, and shrink back.
	stretch, shrink schema.Vec3
	livery          *texture.Livery
	wardrobe        *wardrobe // the natural look's, once it has needed it
	// surfaces are the model's faces in the stage's frame. They are worked out when a sensor first needs them.
	surfaces []surface
	corners  []schema.Vec3
	// shade is what the shadows need, likewise.
	shade vehicleShade
}

// fleet is the vehicles of one snapshot.
type fleet struct {
	vehicles []vehicle
	models   map[body.Shape]*model
	sorted   []*vehicle
}

func (f *fleet) place(stage *Stage, vehicles []schema.Vehicle) {
	// Recorded traffic may give every vehicle its own size, so the models are not kept for ever.
	if f.models == nil || len(f.models) > 64+2*len(vehicles) {
		f.models = map[body.Shape]*model{}
	}
	f.vehicles = slices.Grow(f.vehicles[:0], len(vehicles))[:len(vehicles)]
	for i, given := range vehicles {
		key := stage.bodies.ShapeOf(given)
		v := &f.vehicles[i]
		v.stretch, v.shrink = schema.V(1, 1, 1), schema.V(1, 1, 1)
		if key.Kind > body.Truck {
			key.SizeM = given.Class.UsualSizeM()
			v.stretch = schema.V(given.SizeM.X/key.SizeM.X, given.SizeM.Y/key.SizeM.Y, given.SizeM.Z/key.SizeM.Z)
			v.shrink = schema.V(1/v.stretch.X, 1/v.stretch.Y, 1/v.stretch.Z)
		}
		if f.models[key] == nil {
			f.models[key] = newModel(key)
		}
		if v.ID != given.ID || v.model == nil || v.model.shape.Kind != key.Kind {
			v.wardrobe = nil
		}
		v.Vehicle, v.number, v.model, v.livery = given, i+1, f.models[key], texture.LiveryOf(key.Kind, given.ID)
		given.CenterM, given.YawRad = stage.frame.LocalPoint(given.CenterM), given.YawRad-stage.yawRad
		v.frame = given.Frame()
		v.bounds = boxTurned(v.frame, v.SizeM)
		v.surfaces, v.shade.known = v.surfaces[:0], false
	}
}

// around returns every vehicle but the carrier, from near the eye to far. The result lasts until the next call.
func (f *fleet) around(eye schema.Vec3, carrier string) []*vehicle {
	f.sorted = f.sorted[:0]
	for i := range f.vehicles {
		if carrier == "" || f.vehicles[i].ID != carrier {
			f.sorted = append(f.sorted, &f.vehicles[i])
		}
	}
	slices.SortStableFunc(f.sorted, func(a, b *vehicle) int {
		toA, toB := a.frame.OriginM.Sub(eye), b.frame.OriginM.Sub(eye)
		return cmp.Compare(toA.Dot(toA), toB.Dot(toB))
	})
	return f.sorted
}

func (v *vehicle) coats() *wardrobe {
	if v.wardrobe == nil {
		v.wardrobe = newWardrobe(texture.PaletteOf(v.model.shape.Kind, v.ID))
	}
	return v.wardrobe
}

// toStage converts a function of points in the vehicle's frame.
func (v *vehicle) toStage(a affine) affine {
	return through(v.frame.OriginM, v.frame.WorldDirection(a.gradient)).minus(-a.offset)
}

// body returns the vehicle's surfaces, in the order of its model's faces.
func (v *vehicle) body() []surface {
	if len(v.surfaces) > 0 {
		return v.surfaces
	}
	v.corners = v.corners[:0]
	forward, left, up := v.frame.Forward.Scale(v.stretch.X), v.frame.Left.Scale(v.stretch.Y), v.frame.Up.Scale(v.stretch.Z)
	for i := range v.model.faces {
		face, first := &v.model.faces[i], len(v.corners)
		for _, c := range face.corners {
			v.corners = append(v.corners, v.frame.OriginM.Add(forward.Scale(c.X).AddScaled(left, c.Y).AddScaled(up, c.Z)))
		}
		plane, laid := face.plane, paint{texture: v.livery[face.part]}
		if v.model.shape.Kind > body.Truck {
			plane.gradient = times(plane.gradient, v.shrink)
			plane = plane.scale(1 / plane.gradient.Length())
		} else {
			laid = newPaint(laid.texture, v.toStage(face.u), v.toStage(face.v))
		}
		v.surfaces = append(v.surfaces, surface{
			polygon: polygon{v.corners[first:], v.toStage(plane), v.bounds}, paint: laid, vehicle: v.number, face: i,
		})
	}
	return v.surfaces
}

// visitFacing visits the surfaces that an eye may see. From outside the vehicle, those that face away are hidden.
func (v *vehicle) visitFacing(eye schema.Vec3, visit func(*surface)) {
	inside, surfaces := v.bounds.squaredDistance(eye) == 0, v.body()
	for i := range surfaces {
		if inside || surfaces[i].plane.at(eye) > 0 {
			visit(&surfaces[i])
		}
	}
}
