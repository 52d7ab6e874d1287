package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/url"
	"slices"

	"beamloom/internal/sketch"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/labelled"
)

// row is a link with its number in the shard. It has no label if the selection has no label set.
type row struct {
	labelled.Link
	number int
}

// episodeRows reads the named columns of the selected episode's rows, and keeps those that keep accepts. That may
// also trim them.
func (c *catalog) episodeRows(s selection, keep func(*dataset.Sample) bool, columns ...string) (rows []row, err error) {
	var labels []dataset.Label
	if s.labels != nil {
		labels, err = s.labels.Read(s.shard)
		if err != nil {
			return nil, err
		}
	}
	view, err := c.inBandOf(s)
	if err != nil {
		return nil, err
	}
	samples, err := view.OpenSamples(s.shard, c.present(columns...)...)
	if err != nil {
		return nil, err
	}
	defer samples.Close()
	number := -1
	for sample, err := range samples.All() {
		number++
		if err != nil || sample.Episode > s.episode {
			return rows, err
		}
		if sample.Episode < s.episode || !keep(&sample) {
			continue
		}
		r := row{labelled.Link{Sample: &sample}, number}
		if s.labels != nil {
			if number >= len(labels) || labels[number].Key != sample.Key {
				return nil, unpaired(s.shard, number)
			}
			r.Label = &labels[number]
		}
		rows = append(rows, r)
	}
	return rows, nil
}

func unpaired(shard dataset.Shard, row int) error {
	return fmt.Errorf("%s: the samples and labels differ in row %d; run 'beamloom verify'", shard.Name(), row)
}

type link struct {
	Station  string `json:"station"`
	Receiver string `json:"receiver"`
}

func linkOf(key dataset.Key) link { return link{key.Station, key.Receiver} }

func linkIn(query url.Values) link { return link{query.Get("station"), query.Get("receiver")} }

// track is one link through one episode.
type track struct {
	link
	Episode int `json:"episode"`
	// Group is the receiver's, and Labels names the set that the steps are from. That is the group's own, if the one
	// that was asked for covers another.
	Group  string `json:"group"`
	Labels string `json:"labels"`
	// Links lists all that the episode has.
	Links   []link   `json:"links"`
	Steps   []step   `json:"steps"`
	Vantage *vantage `json:"vantage"`
}

// step is one snapshot of a track. What the dataset does not know is null.
type step struct {
	Row      int      `json:"row"`
	Snapshot int      `json:"snapshot"`
	LOS      *bool    `json:"los"`
	GainDB   *float64 `json:"gainDB"` // of the strongest path
	Split    string   `json:"split"`
	SNRDB    *float64 `json:"snrDB"`
	Best     *best    `json:"best"`
}

type best struct {
	pair
	BCT         int  `json:"bct"`
	BCTCensored bool `json:"bctCensored"`
}

type pair struct {
	TxBeam int      `json:"txBeam"`
	RxBeam int      `json:"rxBeam"`
	Rate   *float64 `json:"rate"`
}

type vantage struct {
	TargetM   point   `json:"targetM"`
	DistanceM float64 `json:"distanceM"`
	YawRad    float64 `json:"yawRad"`
	TiltRad   float64 `json:"tiltRad"`
}

// track answers for the episode and the link that are asked for, or else for the nearest that the dataset has.
func (c *catalog) track(ctx context.Context, query url.Values, _ *reply) (any, error) {
	wanted, err := wholeNumber(query, "episode")
	if err != nil {
		return nil, err
	}
	episode, found, err := c.nearestLinked(ctx, wanted, query.Has("backwards"))
	if !found {
		return nil, cmp.Or(err, schema.BadInput("no episode of this dataset has a link so far"))
	}
	s, err := c.selectEpisode(episode, query.Get("labels"))
	if err != nil {
		return nil, err
	}
	columns := []string{"los", "tx_position_m", "rx_position_m", "paths.gain_re", "paths.gain_im"}
	if c.Layout >= 1 && c.Has("paths") { // a dual-polarised path's power is that of its best ports
		columns = append(columns, "paths.port_gains.re", "paths.port_gains.im")
	}
	trim := func(sample *dataset.Sample) bool {
		sample.Paths = slices.Clone(sample.Paths[:min(len(sample.Paths), 1)]) // a row may have thousands
		return true
	}
	rows, err := c.episodeRows(s, trim, columns...)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s changed while it was read", s.shard.Name())
	}
	t := track{Episode: s.episode, Links: []link{}, Steps: []step{}}
	seen := map[link]bool{}
	for _, r := range rows {
		if l := linkOf(r.Key); !seen[l] {
			t.Links, seen[l] = append(t.Links, l), true
		}
	}
	t.link = nearestLink(t.Links, linkIn(query), query.Get("otherReceiver"))
	rows = slices.DeleteFunc(rows, func(r row) bool { return linkOf(r.Key) != t.link })
	t.Group = rows[0].Group
	if own := c.labelsFor(t.Group, s.labels); own != s.labels {
		s.labels = own
		rows, err = c.episodeRows(s, func(sample *dataset.Sample) bool { return linkOf(sample.Key) == t.link && trim(sample) }, columns...)
		if err != nil {
			return nil, err
		}
	}
	if s.labels != nil {
		t.Labels = s.labels.Name
	}
	t.Steps = each(rows, c.stepOf)
	if c.hasPositions() {
		t.Vantage = c.place().overlook(rows)
	}
	return t, nil
}

// nearestLink prefers the wanted station, then the wanted receiver, then the other receiver.
func nearestLink(links []link, wanted link, otherReceiver string) link {
	likeness := func(l link) (score int) {
		if l.Station == wanted.Station {
			score += 3
		}
		switch l.Receiver {
		case wanted.Receiver:
			score += 2
		case otherReceiver:
			score++
		}
		return score
	}
	return slices.MaxFunc(links, func(a, b link) int { return cmp.Compare(likeness(a), likeness(b)) })
}

func (c *catalog) stepOf(r row) step {
	s := step{Row: r.number, Snapshot: r.Snapshot}
	if !slices.Contains(c.Absent, "los") {
		s.LOS = &r.LOS
	}
	if len(r.Paths) > 0 {
		s.GainDB = new(gainDB(r.Paths[0]))
	}
	if r.Label != nil {
		s.Split = r.Label.Split
		if snrDB := r.Label.SNRDB; snrDB != nil && !math.IsInf(*snrDB, 0) {
			s.SNRDB = snrDB
		}
		if b := r.Label.Best; b != nil {
			s.Best = &best{pair{b.TxBeam, b.RxBeam, nil}, b.BCT, b.BCTCensored}
			if len(b.TopRates) > 0 {
				s.Best.Rate = &b.Rate
			}
		}
	}
	return s
}

// gainDB has a floor, since JSON has no infinity.
func gainDB(path schema.Path) float64 { return max(path.PowerDB(), -999) }

// overlook frames both ends of a track, in a window of the page's usual shape and with its field of view.
func (p *place) overlook(rows []row) *vantage {
	const mostRows = 12
	var pointsM []schema.Vec3
	for i := range mostRows {
		r := rows[i*(len(rows)-1)/(mostRows-1)]
		pointsM = append(pointsM, r.TxPositionM, r.RxPositionM)
	}
	window := schema.Camera{Width: 1600, Height: 900, FieldOfViewRad: schema.Radians(60)}
	v := sketch.Overlook(p.geometry, window, pointsM, sketch.Heading(p.road))
	return &vantage{v.TargetM.Array(), v.DistanceM, v.YawRad, v.TiltRad}
}
