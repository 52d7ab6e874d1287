package orchestrator

import (
	"reflect"
	"slices"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/scenarios"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

func TestAGroupHasTheLinksOfADatasetInWhichAllHaveItsRadio(t *testing.T) {
	engines := registry.Default()
	generate := func(sets ...string) string {
		dir := t.TempDir()
		scenario := must.Get(scenarios.Load("junction", append([]string{
			"episodes=2", "models=null", "sensors=null", "radio.reflections=1", "radio.diffractions=1", "vehicles.walker.mount=[0.35,0,-0.5]",
			"traffic={receiver_type: [car, van, walker], snapshots: 3, receivers: 6}", "sensors.gps.kind=gnss",
		}, sets...), engines.Catalog()))
		must.Get(Generate(t.Context(), scenario, Options{Dir: dir, Engines: engines}))
		return dir
	}
	const (
		phone = "{position: [0.02, 0.1, 0.01], yaw: 20, pattern: tr38901, polarization: dual, array: {elements: [1, 4, 1]}}"
		mast  = "{position: [-1, 0, 0.4], pattern: dipole, array: {elements: [2, 1, 1]}}"
		eye   = "sensors.eye={kind: camera, width: 32, height: 16, carrier: "
	)
	mixed := generate("receivers.groups.pedestrian="+phone, "receivers.groups.vehicle="+mast, "receivers.groups.car={}", eye+"pedestrian}")
	for _, c := range []struct {
		group, kind string
		sets        []string
	}{
		{"pedestrian", "walker", []string{"receivers=" + phone, eye + "receiver}"}},
		{"vehicle", "van", []string{"receivers=" + mast}},
		{"car", "car", nil},
	} {
		linksOf := func(dir, labels string) (links []labelled.Link) {
			corpus := must.Get(labelled.Open(dir, labels))
			for link, err := range corpus.Links(t.Context(), labelled.AllSplits, corpus.Dataset.Columns()...) {
				must.Do(err)
				link.Group, links = "", append(links, link)
			}
			return links
		}
		want := slices.DeleteFunc(linksOf(generate(c.sets...), ""), func(l labelled.Link) bool { return l.Vehicle(l.Receiver).Type != c.kind })
		if got := linksOf(mixed, c.group); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("the %d links of %s are not the %d that it would have alone", len(got), c.group, len(want))
		}
	}

	data := must.Get(dataset.Open(mixed))
	shard := data.Plan()[0]
	labels := must.Get(must.Get(data.Labels("car")).WithBlanks().Read(shard))
	for i, row := range must.Get(data.ReadSamples(shard)) {
		if blank := (dataset.Label{Key: row.Key, Split: dataset.OtherGroup}); reflect.DeepEqual(labels[i], blank) == (row.Group == "car") {
			t.Errorf("a row of the group %q has the label %+v in the cars' set", row.Group, labels[i])
		}
		if (len(row.Readings["eye"].Image) > 0) != (row.Group == "pedestrian") {
			t.Errorf("a row of the group %q has a picture of %d bytes", row.Group, len(row.Readings["eye"].Image))
		}
	}
}
