package deepmimo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"beamloom/internal/formats/numpy"
	"beamloom/internal/scene/material"
	"beamloom/schema"
)

// Geometry is a scene's objects in DeepMIMO's mesh form, from which it tells the object that a path met.
type Geometry struct {
	materials []schema.Material
	// objects has the terrain first, then what else stands still, and last what moves.
	objects []schema.Mesh
	still   int
}

// NewGeometry takes the widest level mesh for the terrain, of which DeepMIMO needs exactly one and knows only the
// height. A scene without such a mesh gets a plate beneath it.
func NewGeometry(scene *schema.Scene) *Geometry {
	g := &Geometry{materials: append(slices.Clone(scene.Materials), material.Vehicle()), objects: slices.Clone(scene.Meshes)}
	terrain, terrainM2 := -1, 0.0
	var corners schema.Mesh
	for i, mesh := range g.objects {
		lowM, highM := bounds(mesh)
		if areaM2 := (highM.X - lowM.X) * (highM.Y - lowM.Y); highM.Z-lowM.Z < 1e-4 && areaM2 > terrainM2 {
			terrain, terrainM2 = i, areaM2
		}
		corners.VerticesM = append(corners.VerticesM, lowM, highM)
	}
	if terrain < 0 {
		lowM, highM := bounds(corners)
		g.objects = append(g.objects, schema.Mesh{Name: "base", Triangles: [][3]int32{{0, 1, 2}, {0, 2, 3}}, VerticesM: []schema.Vec3{
			lowM, schema.V(highM.X, lowM.Y, lowM.Z), schema.V(highM.X, highM.Y, lowM.Z), schema.V(lowM.X, highM.Y, lowM.Z),
		}})
		terrain = len(g.objects) - 1
	}
	g.objects[0], g.objects[terrain], g.still = g.objects[terrain], g.objects[0], len(g.objects)
	return g
}

// bounds are zero for a mesh without vertices.
func bounds(mesh schema.Mesh) (lowM, highM schema.Vec3) {
	for i, vertex := range mesh.VerticesM {
		if i == 0 {
			lowM, highM = vertex, vertex
		}
		lowM, highM = lowM.Min(vertex), highM.Max(vertex)
	}
	return lowM, highM
}

// Speck stands in for a vehicle that is away. DeepMIMO takes velocities from the objects' centres in each two scenes,
// so every scene must have them all.
func Speck(name string, centerM schema.Vec3) schema.Mesh {
	const halfM = 0.005
	return schema.Mesh{Name: name, Triangles: [][3]int32{{0, 1, 2}}, VerticesM: []schema.Vec3{
		centerM.Add(schema.V(-halfM, -halfM, 0)), centerM.Add(schema.V(halfM, -halfM, 0)), centerM.Add(schema.V(0, halfM, 0)),
	}}
}

// Write puts the still objects and these vehicles into a scene's folder.
func (g *Geometry) Write(dir string, vehicles []schema.Mesh) error {
	g.objects = append(g.objects[:g.still], vehicles...)
	var listed []entries
	var verticesM []schema.Vec3
	var faces, materials []numpy.Array
	for id, mesh := range g.objects {
		label, key := "buildings", strconv.Itoa(id)
		if id == 0 {
			label = "terrain"
		} else if id >= g.still {
			label, mesh.Material = "objects", len(g.materials)-1
		}
		listed = append(listed, entries{"id": id, "name": mesh.Name, "label": label, "mesh_key": key})
		var corners []int32
		for _, t := range mesh.Triangles {
			first := int32(len(verticesM))
			corners = append(corners, first+t[0], first+t[1], first+t[2])
		}
		verticesM = append(verticesM, mesh.VerticesM...)
		faces = append(faces, numpy.NewArray(key, numpy.Int32, numpy.Bytes(corners...), len(mesh.Triangles), 3))
		materials = append(materials, numpy.NewArray(key, numpy.Int32,
			numpy.Bytes(slices.Repeat([]int32{int32(mesh.Material)}, len(mesh.Triangles))...), len(mesh.Triangles)))
	}
	coordinates := make([]float64, 0, 3*len(verticesM))
	for _, vertex := range verticesM {
		coordinates = append(coordinates, vertex.X, vertex.Y, vertex.Z)
	}
	return cmp.Or(
		numpy.Save(filepath.Join(dir, "vertices.npz"), numpy.NewArray("vertices", numpy.Float64, numpy.Bytes(coordinates...), len(verticesM), 3)),
		numpy.Save(filepath.Join(dir, "faces.npz"), faces...), numpy.Save(filepath.Join(dir, "materials.npz"), materials...),
		writeJSON(filepath.Join(dir, "objects.json"), listed))
}

// counts are those of the scene that was written last.
func (g *Geometry) counts() entries {
	vertices, triangles := 0, 0
	for _, mesh := range g.objects {
		vertices, triangles = vertices+len(mesh.VerticesM), triangles+len(mesh.Triangles)
	}
	return entries{
		"representation": "mesh", "n_objects": len(g.objects), "n_vertices": vertices,
		"n_faces": triangles, "n_triangular_faces": triangles,
	}
}
