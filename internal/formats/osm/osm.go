// Package osm builds a scene from the buildings of an OpenStreetMap XML file.
package osm

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/osm"

	"beamloom/internal/formats/source"
	"beamloom/internal/scene/polygon"
	"beamloom/schema"
)

const (
	// MaxReachM is how far from the origin a building may stand. The ground is flat, and the Earth is not.
	MaxReachM = 50_000
	// groundMarginM is how far the ground extends beyond the bounds, the buildings and the roads.
	groundMarginM = 100
)

// Credit is what a dataset says if it is made from a map.
const Credit = "The scene is made from map data © OpenStreetMap contributors, under the Open Database License " +
	"(openstreetmap.org/copyright)."

// The ignore list's names for buildings that cannot be built as mapped.
const (
	brokenBuildings   = "broken-buildings"
	unreadableHeights = "unreadable-heights"
)

type builder struct {
	*source.Import
	*extract
	origin schema.GeoOrigin
	solids []solid
}

// Read builds concrete buildings with flat roofs on level ground. The origin is the middle of the file's bounds, or
// without them of its buildings. Faults other than an unreadable file go to the import.
func Read(from *source.Import, data []byte) (*schema.Scene, error) {
	e, err := parse(data)
	if err != nil {
		return nil, err
	}
	b := builder{Import: from, extract: e, origin: e.middle()}
	b.addBuildings()
	for _, kind := range slices.Sorted(maps.Keys(e.obstacles)) {
		if kind != "" {
			from.Unmodelled(kind, "what the map shows of %s (%d objects)", kind, e.obstacles[kind])
		}
	}
	if !slices.ContainsFunc(e.ways, func(way *osm.Way) bool { return isBuilding(way.Tags) || isSet(way.Tags, "highway") }) &&
		!slices.ContainsFunc(e.relations, func(relation *osm.Relation) bool { return isBuilding(relation.Tags) }) {
		return nil, errors.New("the map has neither buildings nor roads")
	}
	scene := &schema.Scene{Origin: &b.origin, Streets: b.streets(), Materials: []schema.Material{source.DefaultMaterial()}}
	scene.Meshes = append(scene.Meshes, b.ground())
	for _, s := range withoutOutlinesOfParts(b.solids) {
		mesh, err := s.mesh()
		if err != nil {
			from.Unmodelled(brokenBuildings, "%s, where %v,", s.name, err)
		} else if err := from.Count(len(mesh.Triangles)); err != nil {
			return nil, err
		}
		scene.Meshes = append(scene.Meshes, mesh)
	}
	return scene, nil
}

func isBuilding(tags osm.Tags) bool {
	return (isSet(tags, "building") || isSet(tags, "building:part")) && !isUnderground(tags)
}

func (e *extract) middle() schema.GeoOrigin {
	places := slices.Clone(e.bounds)
	for _, wanted := range []func(osm.Tags) bool{isBuilding, func(osm.Tags) bool { return true }} {
		if len(places) > 0 {
			break
		}
		for _, way := range e.ways {
			if wanted(way.Tags) {
				line, _ := e.line(way.Nodes)
				places = append(places, line...)
			}
		}
	}
	for _, relation := range e.relations { // Overpass may give nothing but relations with their own geometry
		if len(places) == 0 {
			rings, _ := e.rings(relation, false)
			places = slices.Concat(rings...)
		}
	}
	if len(places) == 0 {
		return schema.GeoOrigin{}
	}
	var offsets orb.MultiPoint // from the first place, so that a map may straddle the date line
	for _, p := range places {
		offsets = append(offsets, orb.Point{math.Remainder(p.lon-places[0].lon, 360), p.lat})
	}
	center := offsets.Bound().Center()
	const digits = 1e8 // the file's seven decimals, halved
	return schema.GeoOrigin{
		LatitudeDeg:  math.Round(center[1]*digits) / digits,
		LongitudeDeg: math.Round(math.Remainder(places[0].lon+center[0], 360)*digits) / digits,
	}
}

func (b *builder) addBuildings() {
	outlinesOfRelations := map[osm.WayID]bool{}
	for _, relation := range b.relations {
		if relation.Tags.Find("type") != "multipolygon" {
			continue
		}
		tags := relation.Tags
		for _, member := range relation.Members {
			way := b.wayByID[osm.WayID(member.Ref)]
			if member.Type != osm.TypeWay || member.Role == "inner" || way == nil || !isBuilding(way.Tags) {
				continue
			}
			if len(relation.Tags) == 1 { // the older style, with the tags on the outline
				tags = way.Tags
			}
			// An outline that repeats the relation's building would fill its courtyards.
			if isSet(tags, "building") && isSet(way.Tags, "building") {
				outlinesOfRelations[way.ID] = true
			}
		}
		if isBuilding(tags) {
			outlines, outlinesWhole := b.rings(relation, false)
			courtyards, courtyardsWhole := b.rings(relation, true)
			b.add(fmt.Sprintf("relation/%d", relation.ID), tags, outlines, courtyards, outlinesWhole && courtyardsWhole)
		}
	}
	for _, way := range b.ways {
		if isBuilding(way.Tags) && !outlinesOfRelations[way.ID] {
			line, whole := b.line(way.Nodes)
			b.add(fmt.Sprintf("way/%d", way.ID), way.Tags, [][]place{line}, nil, whole && line[0] == line[len(line)-1])
		}
	}
}

func (b *builder) add(name string, tags osm.Tags, outlines, courtyards [][]place, whole bool) {
	tooShort := func(ring []place) bool { return len(slices.Compact(slices.Clone(ring))) < 4 }
	if !whole || len(outlines) == 0 || slices.ContainsFunc(slices.Concat(outlines, courtyards), tooShort) {
		b.Unmodelled(brokenBuildings, "%s, whose outline is open, partly missing or over %d corners long,", name,
			polygon.MaxCorners)
		return
	}
	footprint, nested := footprintOf(b.projectRings(outlines), b.projectRings(courtyards))
	if !nested {
		b.Unmodelled(brokenBuildings, "%s, which has a courtyard outside its outline,", name)
		return
	}
	if bound := footprint.Bound(); !withinReach(bound.Min) || !withinReach(bound.Max) {
		b.Problem("the map has buildings farther than the limit of %d m from its middle", MaxReachM)
		return
	}
	bottomM, topM, err := heights(tags)
	if err != nil {
		b.Unmodelled(unreadableHeights, "the height of %s, which has %v,", name, err)
	}
	if topM > 0 {
		b.solids = append(b.solids, solid{name, !isSet(tags, "building"), footprint, bottomM, topM})
	}
}

func withinReach(p orb.Point) bool { return math.Abs(p[0]) <= MaxReachM && math.Abs(p[1]) <= MaxReachM }

func (b *builder) project(places []place) []orb.Point {
	points := make([]orb.Point, len(places))
	for i, p := range places {
		points[i][0], points[i][1] = Project(b.origin, p.lat, p.lon)
	}
	return slices.Compact(points)
}

func (b *builder) projectRings(rings [][]place) []orb.Ring {
	var projected []orb.Ring
	for _, ring := range rings {
		projected = append(projected, b.project(ring))
	}
	return projected
}

func (b *builder) ground() schema.Mesh {
	var bound orb.Bound
	points := b.project(b.bounds)
	for _, way := range b.ways {
		if isSet(way.Tags, "highway") {
			line, _ := b.line(way.Nodes)
			points = append(points, b.project(line)...)
		}
	}
	for _, s := range b.solids {
		points = append(points, s.footprint.Bound().Min, s.footprint.Bound().Max)
	}
	for _, point := range points {
		if withinReach(point) {
			bound = bound.Extend(point)
		}
	}
	mesh := schema.Mesh{Name: "ground", Triangles: [][3]int32{{0, 1, 2}, {0, 2, 3}}}
	for _, corner := range bound.Pad(groundMarginM).ToRing()[:4] {
		mesh.VerticesM = append(mesh.VerticesM, schema.V(corner[0], corner[1], 0))
	}
	return mesh
}
