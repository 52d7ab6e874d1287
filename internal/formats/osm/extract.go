package osm

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/paulmach/osm"

	"beamloom/internal/formats/source"
	"beamloom/internal/formats/xmltree"
	"beamloom/internal/scene/polygon"
)

// place is a latitude and a longitude in degrees.
type place struct{ lat, lon float64 }

// extract is the content of a file, less what its editor marked as deleted.
type extract struct {
	bounds    []place // two opposite corners for each <bounds>
	nodes     map[osm.NodeID]place
	ways      []*osm.Way
	wayByID   map[osm.WayID]*osm.Way
	relations []*osm.Relation
	obstacles map[string]int // how many of each kind that is not modelled
}

func parse(data []byte) (*extract, error) {
	e := &extract{nodes: map[osm.NodeID]place{}, wayByID: map[osm.WayID]*osm.Way{}, obstacles: map[string]int{}}
	tokens := &shallowTokens{Decoder: xmltree.NewDecoder(bytes.NewReader(data))}
	decoder := xml.NewTokenDecoder(tokens)
	root, err := xmltree.FirstElement(decoder)
	if err != nil {
		return nil, err
	}
	if root != "osm" {
		return nil, fmt.Errorf("an OpenStreetMap file starts with <osm>, not <%s>", root)
	}
	for {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok {
			err = e.add(decoder, start)
		}
		if errors.Is(err, io.EOF) {
			return e, nil
		} else if err != nil {
			line, _ := tokens.InputPos()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}

// shallowTokens ends a file that nests too deeply. It is an xml.TokenReader.
type shallowTokens struct {
	*xml.Decoder
	depth int
}

func (s *shallowTokens) Token() (xml.Token, error) {
	token, err := s.RawToken()
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > source.MaxNesting {
			return nil, fmt.Errorf("elements nest deeper than the limit of %d", source.MaxNesting)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

func (e *extract) add(decoder *xml.Decoder, start xml.StartElement) error {
	element := xmltree.Element{Attributes: start.Attr}
	if element.Attribute("action") == "delete" || element.Attribute("visible") == "false" {
		return decoder.Skip()
	}
	var err error
	switch start.Name.Local {
	case "bounds":
		var b osm.Bounds
		err = decoder.DecodeElement(&b, &start)
		e.bounds = append(e.bounds, place{b.MinLat, b.MinLon}, place{b.MaxLat, b.MaxLon})
		err = errors.Join(err, checkPlaces(e.bounds[len(e.bounds)-2:]...))
	case "node":
		var node osm.Node
		err = decoder.DecodeElement(&node, &start)
		err = errors.Join(err, checkPlaces(place{node.Lat, node.Lon}))
		if element.Attribute("lat") != "" && element.Attribute("lon") != "" {
			e.nodes[node.ID] = place{node.Lat, node.Lon}
		}
		e.obstacles[obstacleKind(node.Tags)]++
	case "way":
		way := &osm.Way{}
		err = decoder.DecodeElement(way, &start)
		// Overpass repeats a way without its tags when a relation also asks for it.
		if earlier := e.wayByID[way.ID]; earlier == nil {
			e.ways, e.wayByID[way.ID] = append(e.ways, way), way
		} else if len(earlier.Tags) == 0 {
			*earlier = *way
		}
		e.obstacles[obstacleKind(way.Tags)]++
	case "relation":
		relation := &osm.Relation{}
		err = decoder.DecodeElement(relation, &start)
		e.relations = append(e.relations, relation)
		e.obstacles[obstacleKind(relation.Tags)]++
	case "remark":
		// Overpass ends an answer in good order when it runs out of time or memory, and says so only here.
		var remark string
		if err = decoder.DecodeElement(&remark, &start); strings.Contains(remark, "runtime error") {
			err = fmt.Errorf("the download is incomplete, so fetch it again or choose a smaller area: %.200s",
				strings.TrimSpace(remark))
		}
	default:
		err = decoder.Skip()
	}
	return err
}

func checkPlaces(places ...place) error {
	for _, p := range places {
		if !(math.Abs(p.lat) <= 90 && math.Abs(p.lon) <= 180) {
			return fmt.Errorf("latitude %v, longitude %v is no place on Earth", p.lat, p.lon)
		}
	}
	return nil
}

// obstacleKind is the ignore list's name for a thing that stands in the way of radio waves and is not built, or "".
func obstacleKind(tags osm.Tags) string {
	switch {
	case slices.Contains([]string{"tree", "tree_row", "wood"}, tags.Find("natural")) || tags.Find("landuse") == "forest":
		return "foliage"
	case slices.Contains([]string{"wall", "city_wall"}, tags.Find("barrier")) && !isSet(tags, "building"):
		return "walls"
	case (isSet(tags, "bridge") || tags.Find("man_made") == "bridge") && !isSet(tags, "building"):
		return "bridges"
	}
	return ""
}

func isSet(tags osm.Tags, key string) bool { return tags.Find(key) != "" && tags.Find(key) != "no" }

// line returns the places of a way's nodes that the file has, and whether that is all of them.
func (e *extract) line(nodes osm.WayNodes) (places []place, whole bool) {
	for _, node := range nodes {
		if p, found := e.nodes[node.ID]; found {
			places = append(places, p)
		} else if p := (place{node.Lat, node.Lon}); p != (place{}) && checkPlaces(p) == nil { // Overpass's "out geom"
			places = append(places, p)
		}
	}
	return places, len(places) == len(nodes) && len(places) >= 2
}

// rings joins a relation's ways of one role end to end. It returns false if any is absent, a ring stays open, or
// they have too many corners.
func (e *extract) rings(relation *osm.Relation, inner bool) ([][]place, bool) {
	var pieces [][]place
	corners := 0
	for _, member := range relation.Members {
		if member.Type != osm.TypeWay || (member.Role == "inner") != inner {
			continue
		}
		if way := e.wayByID[osm.WayID(member.Ref)]; way != nil {
			member.Nodes = way.Nodes
		}
		piece, whole := e.line(member.Nodes)
		if corners += len(piece) - 1; !whole || corners > polygon.MaxCorners {
			return nil, false
		}
		pieces = append(pieces, piece)
	}
	var rings [][]place
	for len(pieces) > 0 {
		ring := pieces[0]
		for pieces = pieces[1:]; ring[0] != ring[len(ring)-1]; {
			end := ring[len(ring)-1]
			next := slices.IndexFunc(pieces, func(piece []place) bool { return piece[0] == end || piece[len(piece)-1] == end })
			if next < 0 {
				return nil, false
			}
			if pieces[next][0] != end {
				slices.Reverse(pieces[next])
			}
			ring = append(ring, pieces[next][1:]...)
			pieces = slices.Delete(pieces, next, next+1)
		}
		rings = append(rings, ring)
	}
	return rings, true
}
