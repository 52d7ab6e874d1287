package view

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"beamloom/adapters/registry"
	"beamloom/internal/must"
	"beamloom/orchestrator"
	"beamloom/scenarios"
	"beamloom/schema/dataset"
	"beamloom/workers/label"
	"beamloom/workers/labelled"
)

// mixed has a car, and a person whose group has a camera and four beams. The set "low" is the cars' in another band.
func mixed(t *testing.T) (dir string, car, walker dataset.Sample) {
	dir, engines := t.TempDir(), registry.Default()
	scenario := must.Get(scenarios.Load("junction", []string{"episodes=1", "sensors=null", "models=null",
		"radio={reflections: 1, diffractions: 1, bands: {sub6: {frequency: 3.5GHz}}}",
		"traffic={receivers: 2, receiver_type: [vehicle, walker], snapshots: 2}", "receivers.groups.walker.array.elements=[1,4,1]",
		"sensors.eye={kind: camera, carrier: walker, width: 160, height: 90}",
	}, engines.Catalog()))
	must.Get(orchestrator.Generate(t.Context(), scenario, orchestrator.Options{Dir: dir, Engines: engines}))
	must.Get(label.Run(t.Context(), dir, label.Options{Name: "low", Sets: []string{"labels.band=sub6"}}))
	byGroup := map[string]dataset.Sample{}
	for sample, err := range must.Get(dataset.Open(dir)).Samples() {
		if must.Do(err); sample.Snapshot == 0 {
			byGroup[sample.Group] = sample
		}
	}
	return dir, byGroup[""], byGroup["walker"]
}

func TestALinkIsShownWithTheLabelsOfItsGroupAndThePathsOfTheirBand(t *testing.T) {
	dir, car, walker := mixed(t)
	address := serve(t, dir)
	for _, c := range []struct {
		link             dataset.Sample
		asked, labels    string
		cameras, rxBeams int
		gainDB           float64
	}{
		{car, "default", "default", 0, 16, gainDB(car.Paths[0])},
		{car, "walker", "default", 0, 16, gainDB(car.Paths[0])},
		{car, "low", "low", 0, 16, gainDB(car.OtherPaths["sub6"][0])},
		{walker, "low", "walker", 1, 4, gainDB(walker.Paths[0])},
	} {
		got, _ := ask[track](t, fmt.Sprintf("%sapi/track?episode=0&station=%s&receiver=%s&labels=%s", address, c.link.Station, c.link.Receiver, c.asked))
		step := got.Steps[0]
		if got.Labels != c.labels || *step.GainDB != c.gainDB {
			t.Fatalf("%s with %s has the labels %s and %g dB, not %g", c.link.Receiver, c.asked, got.Labels, *step.GainDB, c.gainDB)
		}
		query := fmt.Sprintf("%sapi/frame?episode=0&row=%d&labels=", address, step.Row)
		f, parts := ask[frame](t, query+got.Labels)
		rate := numbers[float32](parts["rates"])[step.Best.TxBeam*c.rxBeams+step.Best.RxBeam]
		if len(f.Cameras) != c.cameras || f.Pairs.Rx.Total != c.rxBeams || math.Abs(float64(rate)-*step.Best.Rate) > 1e-4 {
			t.Errorf("%s with %s has %d cameras, %d beams and the rate %g for %g", c.link.Receiver, c.asked, len(f.Cameras),
				f.Pairs.Rx.Total, rate, *step.Best.Rate)
		}
		if response, _ := get(t, query+c.asked); (response.StatusCode == http.StatusOK) != (c.asked == c.labels) {
			t.Errorf("the frame of %s with %s gives %s", c.link.Receiver, c.asked, response.Status)
		}
	}
}

func groupsOfReceivers(p page, _ *labelled.Corpus) {
	dir, car, _ := mixed(p.t)
	p.Visit(serve(p.t, dir) + "#episode=0&labels=low&receiver=" + car.Receiver)
	p.awaitAddress("labels=low")
	p.awaitShown("0/0")
	p.press("r")
	p.awaitAddress("labels=walker")
	p.awaitText("#range", "group walker")
	p.awaitText("#cameras", "eye")
	p.look("groups")
	p.press("r")
	p.awaitAddress("labels=low")
}
