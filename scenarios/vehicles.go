package scenarios

import (
	"maps"
	"math"
	"slices"
	"strings"

	"beamloom/internal/scene/body"
	"beamloom/schema"
)

// VehicleType is a kind of thing that moves. Shares are relative to their sum within the class.
type VehicleType struct {
	// Class defaults to what the type's name tells.
	Class string `yaml:"class" oneof:"vehicle pedestrian cyclist drone" absent:"vehicle"`
	// SizeM defaults to the usual size of the class.
	SizeM      [3]float64 `yaml:"size" unit:"m" min:"0.1" max:"50"`
	SizeSpread float64    `yaml:"size_spread" min:"0" max:"0.3"`
	Share      float64    `yaml:"share" min:"0" default:"1"`
	// MountM leads from the middle of its top to the point from which a receiver's antenna and sensors are placed.
	MountM *[3]float64 `yaml:"mount" unit:"m" min:"-50" max:"50"`
	// Body names one design for all of the type. Otherwise each vehicle draws its own.
	Body string `yaml:"body"`
	// Mesh is a scene file with the user's own body, and the other two name that file's axes.
	Mesh        string `yaml:"mesh" path:"true"`
	MeshUp      string `yaml:"mesh_up" oneof:"x y z -x -y -z"`
	MeshForward string `yaml:"mesh_forward" oneof:"x y z -x -y -z"`
}

// completeVehicles gives each type its class and size. A bare name such as truck gets no car's size.
func (s *Scenario) completeVehicles(refuse func(message string, keys ...string)) {
	for _, name := range slices.Sorted(maps.Keys(s.Vehicles)) {
		kind := s.Vehicles[name]
		if kind.Class == "" {
			kind.Class = schema.ClassOfType(name).String()
			if kind.SizeM[0] == 0 && schema.ClassOfType(name) == schema.RoadVehicle {
				refuse("missing; give [length, width, height] in metres, or a class (vehicle, pedestrian, cyclist or drone) "+
					"for its usual size", "vehicles", name, "size")
			}
		}
		if kind.SizeM[0] == 0 {
			kind.SizeM = schema.ClassNamed(kind.Class).UsualSizeM().Array()
		}
		if key, fault := kind.bodyFault(s.Radio); fault != "" {
			refuse(fault, "vehicles", name, key)
		}
		s.Vehicles[name] = kind
	}
}

// holds reports whether a point, given from the middle of the top, is inside the largest vehicle of the type.
func (t VehicleType) holds(pointM schema.Vec3) bool {
	sizeM := schema.VehicleType{SizeM: schema.FromArray(t.SizeM), SizeSpread: t.SizeSpread}.LargestM()
	return math.Abs(pointM.X) <= sizeM.X/2 && math.Abs(pointM.Y) <= sizeM.Y/2 && pointM.Z <= 0 && pointM.Z >= -sizeM.Z
}

// MountOf is where a vehicle carries its devices. A person, cyclist or drone of a type that the scenario does not list
// takes after the first listed type of its class.
func (s *Scenario) MountOf(vehicle schema.Vehicle) schema.Vec3 {
	var mountM *[3]float64
	for _, name := range slices.Sorted(maps.Keys(s.Vehicles)) {
		kind := s.Vehicles[name]
		if strings.EqualFold(name, vehicle.Type) {
			mountM = kind.MountM
			break
		}
		if mountM == nil && vehicle.Class != schema.RoadVehicle && kind.Class == vehicle.Class.String() {
			mountM = kind.MountM
		}
	}
	if mountM == nil {
		return schema.Vec3{}
	}
	return schema.FromArray(*mountM)
}

func (t VehicleType) bodyFault(radio Radio) (key, fault string) {
	key = "body"
	if t.Mesh != "" {
		key = "mesh"
	}
	switch {
	case t.Mesh == "" && t.MeshUp+t.MeshForward != "":
		return "mesh", "missing; mesh_up and mesh_forward name the axes of this file"
	case t.Body+t.Mesh == "":
		return "", ""
	case t.Body != "" && t.Mesh != "":
		return key, "give a body or a mesh, not both"
	case t.Class != schema.RoadVehicle.String():
		return key, "only a road vehicle takes one, and this type's class is " + t.Class
	case t.Body != "" && !slices.Contains(body.Names(), t.Body):
		return key, "there is no such design; these are: " + strings.Join(body.Names(), ", ")
	case radio.Bodies == BoxBodies:
		return key, "the radio would meet a box in its place; set radio.bodies to shaped"
	}
	return "", ""
}

// MeshBody is the name of the body that a type's mesh gives.
func MeshBody(typeName string) string { return "mesh:" + typeName }

// StatedBodies names the body of each type that states one, by the type's name in lower case.
func (s *Scenario) StatedBodies() map[string]string {
	bodies := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(s.Vehicles)) {
		if kind := s.Vehicles[name]; kind.Mesh != "" {
			bodies[strings.ToLower(name)] = MeshBody(name)
		} else if kind.Body != "" {
			bodies[strings.ToLower(name)] = kind.Body
		}
	}
	return bodies
}

// VehicleTypes returns the kinds of vehicle in the order of their names.
func (s *Scenario) VehicleTypes() []schema.VehicleType {
	var types []schema.VehicleType
	for _, name := range slices.Sorted(maps.Keys(s.Vehicles)) {
		given := s.Vehicles[name]
		types = append(types, schema.VehicleType{
			Name: name, Class: schema.ClassNamed(given.Class), SizeM: schema.FromArray(given.SizeM),
			SizeSpread: given.SizeSpread, Share: given.Share,
		})
	}
	return types
}
