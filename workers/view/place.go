package view

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"

	"beamloom/internal/scene"
	"beamloom/internal/scene/body"
	"beamloom/internal/sketch"
	"beamloom/scenarios"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// place is the static world. An import may lack any part of it.
type place struct {
	schema.Scene
	geometry *scene.Geometry
	bodies   body.Catalog
	road     *schema.Road
	zones    []schema.Zone
	antenna  schema.Pose // a receiver's, on its roof
	note     string
}

func loadPlace(d *dataset.Dataset) *place {
	p := &place{}
	// The page can do without a scenario that this build cannot read.
	if scenario, err := scenarios.FromResolved(d.Scenario, nil, nil); err == nil {
		p.zones, p.antenna = scenario.Zones(), scenario.Receivers.Pose()
		if d.Source == "" { // an import's road is only that of the nearest preset
			p.road = scenario.Road.Level()
		}
	}
	switch stored, err := labelled.LoadScene(d); {
	case err == nil:
		p.Scene, p.geometry = *stored, scene.New(stored)
		p.bodies = p.geometry.Bodies
	case !errors.Is(err, fs.ErrNotExist):
		p.note = fmt.Sprintf("The scene is not shown: %v", err)
	}
	return p
}

func (p *place) onGround(pointM schema.Vec3) schema.Vec3 {
	pointM.Z = 0
	if p.geometry != nil {
		pointM.Z = p.geometry.GroundHeight(pointM.X, pointM.Y)
	}
	return pointM
}

type placeDescription struct {
	// OriginM is taken from the parts "triangles" and "creases", whose float32 could not hold map coordinates.
	OriginM   point                    `json:"originM"`
	Stations  []stationOutline         `json:"stations"`
	Streets   []streetOutline          `json:"streets"`
	Junctions [][]point                `json:"junctions"`
	Crossings []crossingOutline        `json:"crossings"`
	Signals   []signalOutline          `json:"signals"`
	Plants    []plantOutline           `json:"plants"`
	Zones     [][]point                `json:"zones"`
	Bodies    map[string][]faceOutline `json:"bodies"`
	Note      string                   `json:"note"`
}

type stationOutline struct {
	Name      string `json:"name"`
	PositionM point  `json:"positionM"`
	FootM     point  `json:"footM"`
}

type plantOutline struct {
	CenterM      point   `json:"centerM"`
	SizeM        point   `json:"sizeM"`
	YawRad       float64 `json:"yawRad"`
	Hedge        bool    `json:"hedge"`
	TrunkHeightM float64 `json:"trunkHeightM"`
}

func outlinePlant(p schema.Plant) plantOutline {
	return plantOutline{p.CenterM.Array(), p.SizeM.Array(), p.YawRad, p.Hedge, p.TrunkHeightM}
}

func (c *catalog) describePlace(_ context.Context, _ url.Values, r *reply) (any, error) {
	p := c.place()
	var originM schema.Vec3
	if len(c.Stations) > 0 {
		originM = p.onGround(schema.FromArray(c.Stations[0].PositionM))
	} else if len(p.Meshes) > 0 {
		originM = p.onGround(p.Meshes[0].VerticesM[0])
	}
	var triangles, creases []float32
	for _, mesh := range p.Meshes {
		for _, corners := range mesh.Triangles {
			for _, corner := range corners {
				triangles = appendFloats(triangles, mesh.VerticesM[corner].Sub(originM))
			}
		}
		for _, pointM := range creasesOf(mesh) {
			creases = appendFloats(creases, pointM.Sub(originM))
		}
	}
	r.attach("triangles", triangles)
	r.attach("creases", creases)
	return placeDescription{
		OriginM: originM.Array(), Bodies: p.outlineBodies(), Note: p.note,
		Streets: p.streetOutlines(), Junctions: junctionPatches(p.Streets), Plants: each(p.Plants, outlinePlant),
		Crossings: each(p.Crossings, outlineCrossing), Signals: each(p.Signals, outlineSignal),
		Stations: each(c.Stations, func(s dataset.Station) stationOutline {
			return stationOutline{s.Name, s.PositionM, p.onGround(schema.FromArray(s.PositionM)).Array()}
		}),
		Zones: each(p.zones, func(zone schema.Zone) []point {
			return points(each(sketch.ZoneLine(zone, 0), p.onGround))
		}),
	}, nil
}

func appendFloats(to []float32, v schema.Vec3) []float32 {
	return append(to, float32(v.X), float32(v.Y), float32(v.Z))
}

// creasesOf returns both ends of each edge at which a mesh folds or ends. They make flat-shaded buildings readable.
func creasesOf(mesh schema.Mesh) (endsM []schema.Vec3) {
	const flatCosine = 0.9
	type edge [2]schema.Vec3
	var edges []edge
	// Each edge has the normal of its first triangle, until a second one continues that plane.
	normals := map[edge]schema.Vec3{}
	for _, corners := range mesh.Triangles {
		a, b, c := mesh.VerticesM[corners[0]], mesh.VerticesM[corners[1]], mesh.VerticesM[corners[2]]
		normal := b.Sub(a).Cross(c.Sub(a)).Unit()
		for _, e := range []edge{{a, b}, {b, c}, {c, a}} {
			first, seen := normals[e]
			if !seen {
				e = edge{e[1], e[0]}
				first, seen = normals[e]
			}
			if !seen {
				edges, normals[e] = append(edges, e), normal
			} else if math.Abs(first.Dot(normal)) > flatCosine {
				delete(normals, e)
			}
		}
	}
	for _, e := range edges {
		if _, folds := normals[e]; folds {
			endsM = append(endsM, e[:]...)
		}
	}
	return endsM
}
