package evaluate

import (
	"fmt"
	"slices"

	"beamloom/internal/learn/score"
)

// Table is scores laid out for reading.
type Table struct {
	// Name suits a file.
	Name, Caption string
	Header        []string
	Rows          [][]string
	// Losses lists the columns in which less is better.
	Losses []int
}

// When words the result's horizon.
func (r *Result) When() string {
	if r.HorizonS == 0 {
		return "now"
	}
	return fmt.Sprintf("%.4g ms ahead", 1e3*r.HorizonS)
}

// TaskTables lays out the beams, the blockage, the handover and what each sensor adds. A task without scores has no table.
func (r *Result) TaskTables() []Table {
	tables := slices.DeleteFunc([]Table{r.beamTable(), r.onsetTable(), r.handoverTable(), r.sensorTable()},
		func(t Table) bool { return len(t.Rows) == 0 })
	for i := range tables {
		tables[i].Name += fmt.Sprintf("-%.0fms", 1e3*r.HorizonS)
	}
	return tables
}

// Whole lists the methods that are no ablation of another.
func (r *Result) Whole() []Method {
	return slices.DeleteFunc(slices.Clone(r.Methods), func(m Method) bool { return m.AblationOf != "" })
}

func (e Estimate) format(digits int) string {
	switch {
	case e.Value == nil:
		return "-"
	case e.Interval == nil:
		return fmt.Sprintf("%.*f", digits, *e.Value)
	}
	return fmt.Sprintf("%.*f [%.*f, %.*f]", digits, *e.Value, digits, e.Interval[0], digits, e.Interval[1])
}

func (e Estimate) plain(digits int) string { return Estimate{Value: e.Value}.format(digits) }

func (e Estimate) percent() Estimate {
	return e.mapped(func(share float64) float64 { return 100 * share })
}

func (e Estimate) mapped(by func(float64) float64) Estimate {
	if e.Value != nil {
		e.Value = new(by(*e.Value))
	}
	if e.Interval != nil {
		low, high := by(e.Interval[0]), by(e.Interval[1])
		e.Interval = &[2]float64{min(low, high), max(low, high)}
	}
	return e
}

// lost is the percentage that a ratio falls short of 1.
func (e Estimate) lost() Estimate {
	return e.mapped(func(ratio float64) float64 { return 100 * (1 - ratio) })
}

func (o Onsets) missedInTable() Estimate {
	return o.Missed[slices.Index(FalseAlarmShares, TableFalseAlarms)].percent()
}

func fewEvents(few bool, what string) string {
	if few {
		return fmt.Sprintf(" With fewer than %d %s, these scores say little.", score.FewestEvents, what)
	}
	return ""
}

func (r *Result) beamTable() Table {
	t := Table{
		Name: "beams", Header: []string{"beam, " + r.When(), "rate loss (%)", "accuracy", "power loss (dB)", "DBA", "net rate"}, Losses: []int{1, 3},
	}
	for _, m := range r.Whole() {
		if s, found := r.Find(m.Name, All, 1, 0); found && r.HasRates {
			t.Rows = append(t.Rows, []string{
				m.Title(), Estimate{&s.ATRR, s.ATRRInterval}.lost().format(1), fmt.Sprintf("%.3f", s.Accuracy),
				Estimate{s.PowerLossDB, s.PowerLossInterval}.format(2), fmt.Sprintf("%.3f", s.DBA), Estimate{Value: s.NetRate}.plain(3),
			})
		}
	}
	t.Caption = fmt.Sprintf("Each method's first candidate, on %d links.%s DBA is the distance-based accuracy of the first three. "+
		"The net rate is the ATRR after sweeping, at %.3g µs a pair.", r.Links, fewEvents(r.Links < score.FewestEvents, "links"), 1e6*r.SweepTimeS)
	return t
}

func (r *Result) onsetTable() Table {
	t := Table{Name: "onsets", Header: []string{"blockage, " + r.When(), "missed (%)", "precision", "recall", "F1", "warning (s)"}, Losses: []int{1}}
	for _, o := range r.Onsets {
		if m := r.method(o.Model); m.AblationOf == "" {
			t.Rows = append(t.Rows, []string{
				m.Title(), o.missedInTable().format(0), o.Precision.plain(2), o.Recall.plain(2), o.F1.format(2), o.WarningS.plain(2),
			})
		}
		t.Caption = fmt.Sprintf("Of %d links that were in line of sight, %d are blocked a horizon later. Losses of sight: %d.%s "+
			"Missed onsets are counted at %g%% false alarms.", o.Links, o.Onsets, o.Events,
			fewEvents(o.FewEvents, "losses"), 100*TableFalseAlarms)
	}
	return t
}

func (r *Result) handoverTable() Table {
	t := Table{Name: "handover", Header: []string{"handover, " + r.When(), "rate kept", "outage (%)", "switches", "needless"}, Losses: []int{2, 3, 4}}
	for _, h := range r.Handover {
		if m := r.method(h.Model); m.AblationOf == "" {
			t.Rows = append(t.Rows, []string{m.Title(), h.RateKept.format(3), h.Outage.percent().format(1), h.Switches.plain(1), h.Needless.format(1)})
		}
		t.Caption = fmt.Sprintf("The best station changes %d times in %d instants.%s In outage, the serving station is %d dB or more under the "+
			"best. Switches are per receiver and minute, and needless ones are undone within %d s.",
			h.Events, h.Instants, fewEvents(h.FewEvents, "changes"), outageDB, shortestStayS)
	}
	return t
}

func (r *Result) sensorTable() Table {
	t := Table{
		Name: "sensors", Header: []string{"sensors, " + r.When(), "rate loss (%)", "missed onsets (%)", "handover's rate kept", "net rate"},
		Losses: []int{1, 2}, Caption: "What each sensor adds. The model is trained anew for each row, and scored as above.",
	}
	for _, whole := range r.Whole() {
		rows := slices.DeleteFunc(slices.Clone(r.Methods), func(m Method) bool { return m.AblationOf != whole.Name })
		for _, m := range append(rows, whole)[:len(rows)+min(len(rows), 1)] {
			row := []string{whole.Name + ": " + m.Inputs, "-", "-", "-", "-"}
			if s, found := r.Find(m.Name, All, 1, 0); found && r.HasRates {
				row[1], row[4] = Estimate{&s.ATRR, s.ATRRInterval}.lost().format(1), Estimate{Value: s.NetRate}.plain(3)
			}
			if i := slices.IndexFunc(r.Onsets, func(o Onsets) bool { return o.Model == m.Name }); i >= 0 {
				row[2] = r.Onsets[i].missedInTable().format(0)
			}
			if i := slices.IndexFunc(r.Handover, func(h Handover) bool { return h.Model == m.Name }); i >= 0 {
				row[3] = r.Handover[i].RateKept.plain(3)
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}
