package view

import (
	"fmt"
	"image"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"beamloom/internal/formats/scenefile"
	"beamloom/internal/must"
	"beamloom/internal/testfiles"
	"beamloom/internal/testfiles/browser"
	"beamloom/orchestrator"
	"beamloom/schema"
	"beamloom/schema/dataset"
	"beamloom/workers/evaluate"
	"beamloom/workers/exchange"
	"beamloom/workers/labelled"
	"beamloom/workers/labelled/labelledtest"
	"beamloom/workers/report"
	"beamloom/workers/train"
)

// TestInBrowser shares one browser, which takes longer to start than any case.
func TestInBrowser(t *testing.T) {
	tab := browser.Open(t, 1280, 720)
	corpus := labelledtest.Street(t, 10, "models.position.epochs=2")
	must.Get(train.Fit(t.Context(), corpus, train.Options{Model: "position"}))
	for _, c := range []struct {
		name string
		run  func(page, *labelled.Corpus)
	}{
		{"keys and address", keysAndAddress}, {"episode field", episodeField}, {"buttons and lists", buttonsAndLists},
		{"camera", cameraGestures}, {"address while playing", addressWhilePlaying}, {"restart", serverRestart},
		{"gaps", episodesWithoutLinks}, {"layers", layerSwitches}, {"many paths", manyPaths},
		{"streets", streetsAndSignals}, {"pitch and roll", pitchAndRoll}, {"radar", radarGnssAndIntensity},
		{"nothing is mirrored", nothingIsMirrored}, {"growing", growing},
		{"names and absent parts", namesAndAbsentParts}, {"raymobtime", raymobtimeImport}, {"report", reportPage},
		{"groups", groupsOfReceivers}, {"drone", groundUnderADrone},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(page{tab.For(t), t}, corpus) })
	}
}

func nothingIsMirrored(p page, corpus *labelled.Corpus) {
	address := serve(p.t, corpus.Dataset.Dir)
	// From above, +x is to the right and +y up. East is at (30, -15), west at (0, 0) and the bus at (13, -15).
	p.Visit(address + "#episode=0&snapshot=2&station=west&model=&camera=20_-15_0_90_1.5708_1.5708")
	p.awaitShown("0/2")
	picture := p.look("from-above")
	west, east := middle(p.place("#tags button", "west")), middle(p.place("#tags button", "east"))
	if east.X <= west.X || east.Y <= west.Y {
		p.t.Errorf("west is at %v and east at %v", west, east)
	}
	street := image.Rect(west.X, east.Y, east.X, east.Y+45)
	bus := spread(picture, street, func(r, g, b uint32) bool { return r > 180 && g < 100 && b < 85 })
	if wantX := west.X + (east.X-west.X)*13/30; bus.Dx() < 2*bus.Dy() || max(middle(bus).X-wantX, wantX-middle(bus).X) > 8 {
		p.t.Errorf("the blocking bus covers %v, and should lie across the picture at column %d", bus, wantX)
	}

	found, _ := ask[track](p.t, address+"api/track?episode=0&station=west&labels=default")
	best, heatMap := found.Steps[2].Best, p.place("#pairs canvas", "")
	heatMap.Max.X -= 45 // without the colour bar
	peak := middle(spread(picture, heatMap, func(r, g, b uint32) bool { return r > 250 && g > 225 && b < 100 }))
	ring := middle(spread(picture, heatMap, func(r, g, b uint32) bool { return r < 90 && g > 215 && b > 180 && b < 205 }))
	if !peak.Sub(ring).In(image.Rect(-3, -3, 4, 4)) {
		p.t.Errorf("the highest rate is at %v and the best pair's ring at %v", peak, ring)
	}
	p.click(peak)
	p.awaitText("#pointed", fmt.Sprintf("%d, %d: %.2f", best.TxBeam, best.RxBeam, *best.Rate))
}

func streetsAndSignals(p page, _ *labelled.Corpus) {
	street := func(fromM, toM schema.Vec3) schema.Street {
		return schema.Street{LineM: []schema.Vec3{fromM, {}, toM}, LaneWidthM: 3, ForwardLanes: 2, BackwardLanes: 2, ShoulderM: 1.5}
	}
	town := &schema.Scene{
		Origin: &schema.GeoOrigin{}, Materials: []schema.Material{{Name: "metal", PerfectConductor: true}},
		Meshes: []schema.Mesh{{Name: "ground", Triangles: [][3]int32{{0, 1, 2}},
			VerticesM: []schema.Vec3{{X: -200, Y: -99}, {X: 200, Y: -99}, {Y: 200}}}},
		Streets:   []schema.Street{street(schema.V(-60, 0, 0), schema.V(60, 0, 0)), street(schema.V(0, -60, 0), schema.V(0, 60, 0))},
		Crossings: []schema.Crossing{{EndsM: [2]schema.Vec3{{X: -7.5, Y: -11}, {X: 7.5, Y: -11}}, WidthM: 4}},
		Plants: []schema.Plant{{CenterM: schema.V(-12, -13, 4), SizeM: schema.V(4, 4, 4), TrunkHeightM: 2},
			{CenterM: schema.V(12, -9, 0.5), SizeM: schema.V(4, 1, 1), Hedge: true}},
		Signals: []schema.Signal{{HeadM: schema.V(8.5, -14, 3), FacingRad: -math.Pi / 2,
			StopLineM: [2]schema.Vec3{{Y: -15}, {X: 7.5, Y: -15}}}},
	}
	d := write(p.t, dataset.Manifest{Signals: dataset.SignalsOf(town), Weather: true}, dataset.Sample{
		TxPositionM: schema.V(-9, 9, 5), RxPositionM: schema.V(-9, 20, 1), Aspects: []schema.Aspect{schema.Red}, Weather: schema.Weather{RainMmPerH: 4},
	})
	must.Do(os.Mkdir(d.Path("scene"), 0o777))
	must.Get(scenefile.Save(town, 28e9, d.Path("scene")))
	p.Visit(serve(p.t, d.Dir) + "#camera=0_-11_0_32_1.5708_0.6")
	p.awaitShown("0/0")
	p.awaitText("#position", "rain 4 mm/h")
	picture, scene := p.look("streets"), p.place("#scene", "")
	// The camera looks at the middle of the crossing, so the row through it meets each stripe.
	stripes, onStripe := 0, false
	for x := middle(scene).X - 183; x < middle(scene).X+183; x++ {
		_, _, blue, _ := picture.At(x, middle(scene).Y).RGBA()
		if blue>>8 > 110 && !onStripe {
			stripes++
		}
		onStripe = blue>>8 > 110
	}
	red, aboveStopLine := func(r, g, b uint32) bool { return r > 170 && g < 100 && b < 90 }, scene.Inset(100)
	aboveStopLine.Max.Y = middle(scene).Y + 20
	lamp := spread(picture, aboveStopLine, red)
	if spread(picture, scene.Inset(100), red).Dx() < 150 {
		p.t.Error("the stop line is not red")
	}
	left := image.Rect(100, 150, middle(scene).X-200, 400)
	if spread(picture, left, func(r, g, b uint32) bool { return g > r+20 && g > b }).Dx() < 60 {
		p.t.Error("there is no tree on the left")
	}
	if stripes != 15 || lamp.Empty() || lamp.Min.X < middle(scene).X+150 {
		p.t.Errorf("the crossing has %d stripes, and the red lamp to its right is at %v", stripes, lamp)
	}
}

// groundUnderADrone asks for the level from which a LIDAR's points are coloured by height.
func groundUnderADrone(p page, _ *labelled.Corpus) {
	drone := schema.Vehicle{ID: "r", Type: "quad", Class: schema.Drone, CenterM: schema.V(0, 0, 30), SizeM: schema.V(0.5, 0.5, 0.2)}
	d := write(p.t, dataset.Manifest{}, dataset.Sample{
		Key: dataset.Key{Receiver: "r"}, TxPositionM: schema.V(0, 30, 5), RxPositionM: drone.CenterM, Vehicles: []schema.Vehicle{drone},
	})
	p.Visit(serve(p.t, d.Dir))
	p.awaitShown("0/0")
	browser.Eval[bool](p.Tab, `Promise.all([import("./vector.js"), import("./source.js")]).then(async ([vector, source]) =>
		window.groundM = vector.groundHeight({track: {receiver: "r"}, frame: await source.fetchFrame({episode: 0, row: 0}),
			place: {stations: [{footM: [0, 30, 2]}]}})), true`)
	p.Await("window.groundM === 2")
}

// pitchAndRoll looks north at a body whose east end is the lower: first its nose, and then its right side.
func pitchAndRoll(p page, _ *labelled.Corpus) {
	for _, body := range []schema.Vehicle{
		{SizeM: schema.V(14, 2, 2), PitchRad: 0.4}, {SizeM: schema.V(2, 14, 2), YawRad: math.Pi / 2, RollRad: 0.4},
	} {
		body.ID, body.Type, body.CenterM = "r", "bus", schema.V(0, 0, 5)
		d := write(p.t, dataset.Manifest{}, dataset.Sample{
			Key: dataset.Key{Receiver: "r"}, TxPositionM: schema.V(0, 30, 5), RxPositionM: body.CenterM, Vehicles: []schema.Vehicle{body},
		})
		p.Visit(serve(p.t, d.Dir) + "#camera=0_0_5_30_1.5708_0.05")
		p.awaitShown("0/0")
		picture, centre := p.look("leaning"), middle(p.place("#scene", ""))
		end := func(offPx int) image.Rectangle {
			return spread(picture, image.Rect(offPx-10, -140, offPx+10, 140).Add(centre), func(r, _, _ uint32) bool { return r > 130 })
		}
		if west, east := end(-110), end(110); west.Empty() || east.Min.Y < west.Min.Y+60 {
			p.t.Errorf("with %+v the west end is at %v and the east end at %v", body, west, east)
		}
	}
}

func growing(p page, _ *labelled.Corpus) {
	dir := p.t.TempDir()
	generate(p.t, dir, &orchestrator.Part{Index: 1, Count: 2})
	address := serve(p.t, dir)
	p.Visit(address)
	p.awaitShown("1/0")
	p.awaitText("#episodes", "of 2, 1 written")
	p.awaitText("#pairs", "once every episode is written")
	picture := p.look("growing")
	if spread(picture, p.place("#cameras canvas", ""), func(r, g, b uint32) bool { return b > 200 && r < 170 }).Empty() {
		p.t.Error("the front camera shows no sky")
	}
	if spread(picture, p.place("#lidar canvas", ""), func(r, g, b uint32) bool { return b > 220 && r < 90 }).Dx() < 100 {
		p.t.Error("the LIDAR panel shows no walls")
	}

	p.open(address + "#episode=0&station=rsu")
	p.awaitText("#notice", "Episode 0 has not been written yet. This is episode 1.")
	generate(p.t, dir, nil)
	p.awaitShown("0/0")
	p.awaitText("#verdict", "best")
	p.look("grown")
	if mapPx := p.place("#pairs canvas", "").Dy(); mapPx < 260 {
		p.t.Errorf("beside cameras and a LIDAR, the pair map is %d px high", mapPx)
	}
	p.press("l")
	p.awaitAddress("layers=buildings_beams_lidar")
	p.clickOn("#buildings")
	p.awaitAddress("layers=beams_lidar")
	p.press("b")
	p.clickOn("#returns")
	p.Await(`!location.hash.includes("layers")`)

	sweep := func() string {
		return browser.Eval[string](p.Tab, `document.querySelector("#lidar canvas").toDataURL()`)
	}
	framed, grip := sweep(), p.centre("#lidar canvas")
	p.drag(grip, grip.Add(image.Pt(60, 0)), chromedp.ButtonLeft)
	p.awaitThat("#lidar canvas", fmt.Sprintf("e.toDataURL() !== %q", framed))
	p.press("f")
	p.awaitThat("#lidar canvas", fmt.Sprintf("e.toDataURL() === %q", framed))
}

func namesAndAbsentParts(p page, _ *labelled.Corpus) {
	const odd = `<img src=x onerror="throw 1">&amp; #é`
	sample := dataset.Sample{
		Key: dataset.Key{Snapshot: 7, Station: odd, Receiver: odd + "r"}, Blocker: odd + "b",
		TxPositionM: schema.V(500_000, 4_000_000, 5), RxPositionM: schema.V(500_020, 4_000_030, 1.5),
		Paths: []schema.Path{{Gain: 1e-5, DepartureZenithRad: 1.6, ArrivalZenithRad: 1.5}, {Interactions: odd}},
	}
	camera := schema.Sensor{Name: odd + "c", Camera: &schema.Camera{Width: 4, Height: 3}}
	sparse := write(p.t, dataset.Manifest{Absent: []string{"vehicles", "time_s"}, Sensors: []schema.Sensor{camera}}, sample)
	p.Visit(serve(p.t, sparse.Dir) + "#" + url.Values{"station": {odd}}.Encode())
	p.awaitShown("0/7")
	for selector, text := range map[string]string{
		"#sight": "Blocked by " + odd + "b", "#tags": odd + "r", "#paths": odd, "figcaption": odd + "c",
		"#pairs": "no current labels",
	} {
		p.awaitText(selector, text)
	}
	p.Await(`document.querySelectorAll("img").length === 1 && document.querySelector("#notice").hidden`)
	p.look("sparse")

	bare := write(p.t, dataset.Manifest{Absent: strings.Fields(
		"time_s tx_position_m rx_position_m tx_yaw_rad rx_yaw_rad los blocker paths vehicles")}, sample)
	p.Visit(serve(p.t, bare.Dir))
	p.awaitText("#scene", "gives no positions")
	p.awaitThat("#layers", "!"+visible)
	p.Visit(serve(p.t, write(p.t, dataset.Manifest{}).Dir))
	p.awaitText("#notice", "no episode of this dataset has a link")
}

func raymobtimeImport(p page, _ *labelled.Corpus) {
	files := testfiles.Shared(p.t, "data/raymobtime")
	dir := importFrom(p.t, exchange.Raymobtime,
		filepath.Join(files, "CoordVehiclesRxPerScene_s009.csv"), filepath.Join(files, "beam_test_label_s009.csv"))
	address := serve(p.t, dir)
	p.Visit(address + "#episode=5")
	p.awaitText("#pairs", "gives no rates")
	p.awaitText("#verdict", "25, 4")
	p.Await(`!document.querySelector("#verdict").innerText.includes("0.00")`)
	p.look("raymobtime")
	p.open(address + "#episode=43")
	p.awaitShown("43/0")
	p.press(kb.ArrowRight) // episodes 44 to 46 have no links
	p.awaitShown("47/0")
}

func reportPage(p page, corpus *labelled.Corpus) {
	scores := must.Get(evaluate.Run(p.t.Context(), corpus, evaluate.Options{}))
	file := must.Get(report.Write(p.t.Context(), corpus, scores))
	p.Visit((&url.URL{Scheme: "file", Path: filepath.ToSlash(file)}).String())
	p.awaitText("body", "in line of sight")
	figures := browser.Eval[int](p.Tab,
		`Promise.all([...document.images].map(image => image.decode())).then(all => all.length)`)
	if tooWide := browser.Eval[bool](p.Tab, "document.documentElement.scrollWidth > innerWidth"); figures < 10 || tooWide {
		p.t.Errorf("the report shows %d figures, and is too wide for the window: %v", figures, tooWide)
	}
	p.Screenshot("report")
}
