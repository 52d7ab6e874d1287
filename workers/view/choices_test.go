package view

import (
	"fmt"
	"testing"

	"beamloom/internal/must"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
	"beamloom/workers/labelled/labelledtest"
	"beamloom/workers/predict"
	"beamloom/workers/train"
)

func TestAForecastIsShownAtTheSnapshotThatItIsFor(t *testing.T) {
	const ahead = 2
	corpus := labelledtest.Street(t, 10)
	must.Get(train.Fit(t.Context(), corpus, train.Options{Model: "recurrent", Settings: map[string]any{
		"sensors": []string{"position"}, "horizon": corpus.Seconds(ahead), "epochs": 20, "batch": 16, "width": 16,
	}}))
	model := must.Get(predict.Load(corpus, "recurrent"))
	var track []labelled.Link
	for link, err := range corpus.Links(t.Context(), dataset.Train, model.Columns()...) {
		if must.Get(link, err).Station == "east" && len(track) < labelledtest.Snapshots {
			track = append(track, link)
		}
	}
	forecasts := must.Get(model.Rank(t.Context(), track, 1, 0))
	shown, _ := ask[struct{ Steps [][]pair }](t, fmt.Sprint(serve(t, corpus.Dataset.Dir),
		"api/choices?labels=default&model=recurrent&station=east&receiver=car&episode=", track[0].Episode))
	if len(shown.Steps) != labelledtest.Snapshots || len(forecasts) != labelledtest.Snapshots {
		t.Fatalf("%d steps are shown and %d forecast", len(shown.Steps), len(forecasts))
	}
	for snapshot, pairs := range shown.Steps {
		if snapshot < ahead {
			if len(pairs) > 0 {
				t.Errorf("nothing was forecast for snapshot %d, which shows %+v", snapshot, pairs)
			}
		} else if want := forecasts[snapshot-ahead][0]; pairs[0].TxBeam*len(corpus.Labels.Receiver.Weights)+pairs[0].RxBeam != want {
			t.Errorf("snapshot %d shows %+v, and pair %d was forecast for it", snapshot, pairs[0], want)
		}
	}
}
