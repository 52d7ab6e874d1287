// Package body gives vehicles the shapes that the sensors see and the radio meets. A body touches all six sides of the
// vehicle's box, and a built-in road vehicle's reaches the top of the box at the middle of the roof.
package body

import (
	"math"
	"slices"
	"strings"

	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// Kind is a shape of body.
type Kind int

// The shapes, and their number.
const (
	Car Kind = iota
	Van
	Bus
	Truck
	Walker
	Cyclist
	Quadcopter
	Kinds
)

// KindOf chooses a shape by the vehicle's class, then by the name of its type and, failing that, by its size.
func KindOf(vehicle schema.Vehicle) Kind {
	name := strings.ToLower(vehicle.Type)
	has := func(word string) bool { return strings.Contains(name, word) }
	switch {
	case vehicle.Class == schema.Pedestrian:
		return Walker
	case vehicle.Class == schema.Cyclist:
		return Cyclist
	case vehicle.Class == schema.Drone:
		return Quadcopter
	case slices.ContainsFunc([]string{"truck", "lorry", "trailer"}, has):
		return Truck
	case has("bus") || has("coach") || vehicle.SizeM.X > 7.5:
		return Bus
	case has("van") || vehicle.SizeM.Z > 1.95:
		return Van
	}
	return Car
}

// Part says what a face belongs to, and so how it is painted.
type Part int

// The parts of a body, and their number. A person's coat and a drone's shell are Top, and all that is rubber is Tread.
const (
	Side Part = iota
	Front
	Back
	Top
	Glass
	Underside
	Wheel
	Tread
	Trousers
	Skin
	Hair
	Metal
	Shins
	Forearms
	Shoes
	Hem
	Parts
)

// Material is the part's number among material.OfVehicles.
func (p Part) Material() int {
	switch p {
	case Glass:
		return material.Window
	case Underside:
		return material.Floor
	}
	return material.Panel
}

// Face is a convex polygon in the vehicle's frame, whose origin is the centre of its box. Its corners run
// counter-clockwise as seen from outside.
type Face struct {
	CornersM []schema.Vec3
	Part     Part
}

// Faces returns the plain body of a kind as the faces of several closed solids, which may overlap.
func Faces(kind Kind, sizeM schema.Vec3) []Face {
	if kind > Truck {
		return figureOf(kind, 0, sizeM)
	}
	design := designs[kind]
	var faces []Face
	for _, solid := range design.solids {
		bottom, top := solid.profile[0][1], 0.0
		for _, corner := range solid.profile {
			top = max(top, corner[1])
		}
		var right, left []schema.Vec3
		for _, corner := range solid.profile {
			width := solid.widths[0] + (solid.widths[1]-solid.widths[0])*(corner[1]-bottom)/(top-bottom)
			x, y, z := (corner[0]-0.5)*sizeM.X, width/2*sizeM.Y, (corner[1]-0.5)*sizeM.Z
			right, left = append(right, schema.V(x, -y, z)), append(left, schema.V(x, y, z))
		}
		faces = appendPrism(faces, right, left, Side, partFacing)
	}
	return wheels{design.axles, design.wheelRadius}.appendTo(faces, sizeM)
}

// wheels are placed in shares of the box: their axles along it from the back, and their radius of its height.
type wheels struct {
	axles  []float64
	radius float64
}

func (w wheels) radiusM(sizeM schema.Vec3) float64 { return min(w.radius*sizeM.Z, 0.1*sizeM.X) }

func (w wheels) appendTo(faces []Face, sizeM schema.Vec3) []Face {
	radiusM := w.radiusM(sizeM)
	for _, axle := range w.axles {
		for _, across := range [][2]float64{{-0.5, -0.37}, {0.37, 0.5}} {
			hubM := schema.V((axle-0.5)*sizeM.X, across[0]*sizeM.Y, radiusM-sizeM.Z/2)
			right := rim(hubM, radiusM)
			hubM.Y = across[1] * sizeM.Y
			faces = appendPrism(faces, right, rim(hubM, radiusM), Wheel, func(schema.Vec3) Part { return Tread })
		}
	}
	return faces
}

// rim returns a wheel's corners, with one on the ground.
func rim(hubM schema.Vec3, radiusM float64) []schema.Vec3 {
	corners := make([]schema.Vec3, 12)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(corners)))
		corners[i] = hubM.AddScaled(schema.V(sin, 0, -cos), radiusM)
	}
	return corners
}

// appendPrism adds two end faces and the band between them, whose parts follow from their outward normals.
func appendPrism(faces []Face, right, left []schema.Vec3, ends Part, band func(normal schema.Vec3) Part) []Face {
	for i := range right {
		next := (i + 1) % len(right)
		normal := left[i].Sub(right[i]).Cross(right[next].Sub(right[i])).Unit()
		faces = append(faces, Face{[]schema.Vec3{right[i], left[i], left[next], right[next]}, band(normal)})
	}
	slices.Reverse(left)
	return append(faces, Face{right, ends}, Face{left, ends})
}

func partFacing(normal schema.Vec3) Part {
	switch {
	case normal.X > 0.4:
		return Front
	case normal.X < -0.4:
		return Back
	case normal.Z > 0:
		return Top
	}
	return Underside
}
