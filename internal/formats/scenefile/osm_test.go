package scenefile_test

import (
	"fmt"
	"testing"

	"beamloom/internal/scene"
	"beamloom/schema"
)

// At 48° north on the WGS 84 ellipsoid, 0.0001° is this far east and north.
const eastM, northM = 7.46254, 11.11903

func heightAt(g *scene.Geometry, east, north float64) float64 {
	hit, _ := g.Nearest(schema.V(east*eastM, north*northM, 500), schema.V(0, 0, -1), 1000)
	return 500 - hit.DistanceM
}

func TestBlockWithACourtyard(t *testing.T) {
	loaded := load(t, "testdata/block.osm")
	wantEqual(t, &schema.GeoOrigin{LatitudeDeg: 48, LongitudeDeg: 11}, loaded.Origin, 0)
	got := outlines(loaded)
	wantEqual(t, []outline{
		{"relation/1", "concrete", 12*eastM*northM + 12*(eastM+northM)*21.5,
			schema.V(eastM, northM, 0), schema.V(5*eastM, 5*northM, 21.5)},
		{"way/4", "concrete", 4*eastM*northM + 4*(eastM+northM)*6,
			schema.V(eastM, -5*northM, 0), schema.V(3*eastM, -3*northM, 6)},
	}, got[1:], 0.02)
	if got[0].HighM.X < 50*eastM {
		t.Errorf("the ground ends at %v, before the road does", got[0].HighM)
	}
	g := scene.New(loaded)
	wantEqual(t, []float64{21.5, 0}, []float64{heightAt(g, 1.5, 3), heightAt(g, 3, 3)}, 1e-6)
}

func TestHeightTags(t *testing.T) {
	const levels = `<tag k="building:levels" v="2"/>`
	tag := func(key, value string) string { return fmt.Sprintf(`<tag k="%s" v='%s'/>`, key, value) }
	for tags, want := range map[string][2]float64{
		"":                           {0, 9},
		levels + tag("height", "12"): {0, 12},
		tag("height", "12,5m"):       {0, 12.5},
		tag("height", "40 ft"):       {0, 12.192},
		tag("height", `7&apos;4"`):   {0, 2.2352},
		levels + tag("roof:levels", "1") + tag("building:min_level", "1"): {3, 9},
		tag("height", "20") + tag("min_height", "15"):                     {15, 20},
	} {
		house := outlines(load(t, edit(t, copyOfTestdata(t), "block.osm", levels, tags)))[2]
		wantEqual(t, want, [2]float64{house.LowM.Z, house.HighM.Z}, 1e-9)
	}
	for _, unreadable := range []string{"tall", "12;15", "1,234", "-3", "5000"} {
		path := edit(t, copyOfTestdata(t), "block.osm", levels, levels+tag("height", unreadable))
		wantRefusal(t, path, "way/4", unreadable, "unreadable-heights")
		wantEqual(t, 6.0, outlines(load(t, path, "unreadable-heights"))[2].HighM.Z, 0)
	}
}

func TestPartsReplaceTheOutlineThatTheyCover(t *testing.T) {
	const parts = `<way id="8"><nd ref="11"/><nd ref="12"/><nd ref="13"/><nd ref="11"/>
		<tag k="building:part" v="yes"/><tag k="height" v="2"/></way>
		<way id="9"><nd ref="11"/><nd ref="13"/><nd ref="14"/><nd ref="11"/>
		<tag k="building:part" v="yes"/><tag k="height" v="6"/></way></osm>`
	g := scene.New(load(t, edit(t, copyOfTestdata(t), "block.osm", "</osm>", parts)))
	wantEqual(t, []float64{2, 6}, []float64{heightAt(g, 2.5, -4.5), heightAt(g, 1.5, -3.5)}, 1e-6)
}

func TestWhatIsDeletedOrUndergroundIsNotBuilt(t *testing.T) {
	for _, pair := range [][]string{
		{`<way id="4">`, `<way id="4" action="delete">`}, {`v="house"`, `v="no"`},
		{`k="name" v="Café Süd"`, `k="location" v="underground"`},
	} {
		if got := load(t, edit(t, copyOfTestdata(t), "block.osm", pair...)); len(got.Meshes) != 2 {
			t.Errorf("%s: %d meshes", pair[1], len(got.Meshes))
		}
	}
}

func TestTreesAndBrokenBuildingsAreRefusedByName(t *testing.T) {
	path := edit(t, copyOfTestdata(t), "block.osm", `<node id="13" lat="47.9997" lon="11.0003"/>`,
		`<node id="99" lat="48" lon="11"><tag k="natural" v="tree"/></node>`, `ref="2" role`, `ref="77" role`)
	wantRefusal(t, path, `"foliage"`, "way/4", "relation/1", `"broken-buildings"`)
	wantEqual(t, []string{"broken-buildings", "foliage"}, load(t, path, "foliage", "broken-buildings").Ignored, 0)
}

func TestADownloadThatOverpassCutShortIsRefused(t *testing.T) {
	remarked := func(text string) string {
		return edit(t, copyOfTestdata(t), "block.osm", "</osm>", "<remark> "+text+" </remark></osm>")
	}
	wantRefusal(t, remarked(`runtime error: Query timed out in "print" at line 9 after 26 seconds.`), "incomplete", "timed out")
	load(t, remarked("runtime remark: Timeout is 180 and maxsize is 536870912."))
}
