package scenarios

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"beamloom/schema/dataset"
)

// reader fills tagged structs from nodes, and collects every fault on the way.
type reader struct {
	catalog *Catalog
	// data is the dataset whose scenario is read, if its files are wanted, and remaking says that all of them are.
	data     *dataset.Dataset
	remaking bool

	faults   []fault
	defaults []string
	unknown  []Difference // stored keys that nothing reads
}

const sceneFileKey = "scene.file"

var defaultsSource = &source{name: "default", stored: true}

func (r *reader) scenario(root *node) (*Scenario, error) {
	var s Scenario
	inheritInGroups(root)
	r.read("", root, field{value: reflect.ValueOf(&s).Elem()})
	r.checkScenario(&s, root)
	if r.remaking {
		r.takeStoredScene(&s, root)
	}
	if len(r.faults) == 0 && (!root.fromDataset || r.data != nil && r.data.Dir != "") {
		r.readAntennas(&s, root)
		r.readLasers(&s, root)
	}
	if len(r.faults) == 0 && (!root.fromDataset || r.remaking) {
		if err := s.CheckLabelling(); err != nil {
			r.fault(root.nearest("labels"), "", "%v", err)
		}
	}
	if len(r.faults) > 0 {
		return nil, r.report()
	}
	episodes, recording := root.find("episodes"), root.find("traffic", "file")
	s.EpisodesInherited = episodes == nil || recording != nil && episodes.layer < recording.layer
	s.Defaults = r.defaults
	return &s, nil
}

// read fills a field from a node that is not absent.
func (r *reader) read(key string, n *node, f field) {
	switch f.value.Kind() {
	case reflect.Pointer:
		if f.value.IsNil() {
			f.value.Set(reflect.New(f.value.Type().Elem()))
		}
		r.read(key, n, field{f.key, f.value.Elem(), f.tag})
	case reflect.Struct, reflect.Map:
		switch {
		case n.shape != mapping:
			r.fault(n.origin, key, "%v is not allowed; give %s", n, describeSection(f.value))
		case f.value.Kind() == reflect.Map:
			r.readNamed(key, n, f)
		default:
			r.readSection(key, n, f.value)
		}
	case reflect.Array, reflect.Slice:
		r.readList(key, n, f)
	case reflect.Interface:
		if value := n.untyped(); value != nil {
			f.value.Set(reflect.ValueOf(value))
		}
	default:
		if err := readScalar(n, f); err != nil {
			r.fault(n.origin, key, "%v", err)
		} else if f.is("path") && n.stored && r.data != nil {
			r.findCopy(key, n, f)
		}
	}
}

func describeSection(section reflect.Value) string {
	if section.Kind() == reflect.Map {
		return "entries by name, as 'NAME: ...'"
	}
	var keys []string
	for _, f := range fieldsOf(section) {
		keys = append(keys, f.key)
	}
	return "a map with the keys " + strings.Join(keys, ", ")
}

// readSection fills a struct and the options that it borrows, then refuses the keys that neither knows.
func (r *reader) readSection(key string, n *node, section reflect.Value) {
	if sensor, isSensor := section.Addr().Interface().(*Sensor); isSensor && !r.readKind(key, n, sensor) {
		return
	}
	known := r.readFields(key, n, section)
	if b, ok := section.Addr().Interface().(borrower); ok && *b.loan().name != "" {
		loan := b.loan()
		if r.catalog == nil {
			*loan.options = otherKeys(n, known)
			return
		}
		if n.nearest(loan.key).stored && r.catalog.distrusts(*loan.name) {
			r.fault(n.nearest(loan.key), joinKeys(key, loan.key), "the dataset names %q, which would start a program or reach "+
				"a server with the dataset's settings; if you trust it, set %s=%[1]s", *loan.name, TrustVariable)
			return
		}
		name, options, found := r.borrow(joinKeys(key, loan.key), n.nearest(loan.key), *loan.name, loan.lenders(r.catalog))
		if !found {
			return
		}
		*loan.name, *loan.options = name, options
		r.readOptions(key, n, options, known)
		return
	}
	r.refuseUnknown(key, n, known)
}

// borrow finds a lender, whatever the case of its name, and returns its default options.
func (r *reader) borrow(key string, at origin, name string, lenders Lenders) (exact string, options any, found bool) {
	exact, found = matchWord(name, lenders.names())
	if !found {
		r.fault(at, key, "%q is not known; %s", name, Choices(name, lenders.names()))
	} else if lenders[exact] != nil {
		options = lenders[exact]()
	}
	return exact, options, found
}

func (r *reader) readOptions(key string, n *node, options any, known []string) {
	if open, ok := options.(*map[string]any); ok {
		*open = otherKeys(n, known)
		return
	}
	if options != nil {
		known = append(known, r.readFields(key, n, reflect.ValueOf(options).Elem())...)
	}
	r.refuseUnknown(key, n, known)
}

func otherKeys(n *node, known []string) map[string]any {
	others := n.untyped().(map[string]any)
	for _, key := range known {
		delete(others, key)
	}
	return others
}

func (r *reader) refuseUnknown(key string, n *node, known []string) {
	for _, name := range n.keys() {
		entry := n.entries[name]
		if entry.optional || slices.Contains(known, name) {
			continue
		}
		if entry.stored {
			if key := joinKeys(key, name); retired[key] != entry.String() {
				r.unknown = append(r.unknown, Difference{key, entry.String(), "null"})
			}
			continue
		}
		r.fault(entry.origin, joinKeys(key, name), "unknown key (set to %v); %s", entry, Choices(name, known))
	}
}

// readFields fills a struct's own fields and returns their keys.
func (r *reader) readFields(key string, n *node, section reflect.Value) (known []string) {
	earlierFaults := len(r.faults)
	for _, f := range fieldsOf(section) {
		r.readField(joinKeys(key, f.key), n, f)
		known = append(known, f.key)
	}
	if len(r.faults) > earlierFaults {
		return known
	}
	var err error
	if checker, ok := section.Addr().Interface().(Checker); ok {
		err = checker.Check()
	}
	if sensor, ok := section.Addr().Interface().(*Sensor); ok && (!n.fromDataset || r.remaking) {
		if limited, ok := sensor.Keys.(interface{ CheckCost() error }); ok {
			err = limited.CheckCost()
		}
		if checker, ok := sensor.Keys.(Checker); ok && err == nil {
			err = checker.Check()
		}
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			r.fault(n.origin, key, "%s", line)
		}
	}
	return known
}

func (r *reader) readField(key string, section *node, f field) {
	entry, kind := section.entries[f.key], f.value.Kind()
	if entry != nil && entry.stored && f.is("local") {
		entry = nil // no dataset of ours has one, and it may name a program or a server
	}
	r.checkSecret(key, entry, f)
	removable := kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice
	fallback, hasDefault := f.tag.Lookup("default")
	former, hasFormer := f.tag.Lookup("absent")
	switch {
	case !entry.absent():
		r.read(key, entry, f)
	case entry == nil && section.fromDataset && hasFormer:
		r.readTag(key, former, f)
	case f.is("required"):
		r.fault(section.origin, key, "missing; give %s", describeField(f))
	case entry != nil && removable:
		f.value.SetZero()
	case entry != nil && entry.shape == blank && kind != reflect.Struct:
		r.fault(entry.origin, key, "has no value; give %s", describeField(f))
	case hasDefault && f.value.IsZero():
		r.readTag(key, fallback, f)
	case kind == reflect.Struct:
		unstated := newMapping(section.origin)
		unstated.fromDataset = section.fromDataset
		r.readSection(key, unstated, f.value)
	}
	decidesNothing := kind == reflect.Struct || f.is("local") || strings.HasPrefix(key, "models") || strings.HasPrefix(key, "card.")
	// A remake takes the dataset's own list, which may lack a key that was given and then dropped, such as a map's road.
	listed := r.remaking && r.data.Defaults != nil
	if !decidesNothing && (entry == nil && !listed || (entry == nil || entry.stored) && r.wasDefault(key, f)) {
		r.defaults = append(r.defaults, key)
	}
}

// checkSecret keeps a secret from a server that only a file names, since the file may be somebody else's.
func (r *reader) checkSecret(key string, entry *node, f field) {
	variable := f.tag.Get("secret")
	if variable != "" && os.Getenv(variable) != "" && !entry.absent() && !entry.commandLine && entry.text != f.value.String() {
		r.fault(entry.origin, key, "%v would be sent the secret in %s; if that is your server, name it yourself with --set %s=URL",
			entry, variable, key)
	}
}

// readTag sets a field to a value that one of its tags gives.
func (r *reader) readTag(key, text string, f field) {
	value, err := parseYAML(text, defaultsSource)
	if err != nil {
		panic(fmt.Sprintf("scenarios: a tag of %s: %v", key, err))
	}
	f.value.SetZero()
	if !value.absent() {
		r.read(key, value, f)
	}
}

// readNamed fills a map whose keys are the user's own names.
func (r *reader) readNamed(key string, n *node, f field) {
	if len(n.entries) > maxNamed {
		r.fault(n.origin, key, "has %d entries, and the limit is %d", len(n.entries), maxNamed)
		return
	}
	f.value.Set(reflect.MakeMap(f.value.Type()))
	var names []string
	for _, name := range n.keys() {
		entry := n.entries[name]
		if entry.shape == null {
			continue
		}
		if entry.shape == blank && f.value.Type().Elem().Kind() != reflect.String {
			entry = newMapping(entry.origin)
		}
		value := reflect.New(f.value.Type().Elem()).Elem()
		if key == "models" && r.catalog != nil {
			name = r.readModel(name, entry, value)
		} else {
			r.read(joinKeys(key, name), entry, field{name, value, f.tag})
		}
		f.value.SetMapIndex(reflect.ValueOf(name).Convert(f.value.Type().Key()), value)
		names = append(names, name)
	}
	for _, name := range n.keys() {
		if entry := n.entries[name]; entry.shape == null && !entry.optional {
			if meant := nearestName(name, names); meant != "" {
				r.fault(entry.origin, joinKeys(key, name), "null removes nothing; did you mean %q?", meant)
			}
		}
	}
}

func (r *reader) readModel(name string, n *node, target reflect.Value) (exact string) {
	exact, options, found := r.borrow("models", n.origin, name, r.catalog.Models)
	switch {
	case !found:
		return name
	case n.shape != mapping:
		r.fault(n.origin, "models."+name, "%v is not allowed; give the model's options, or {} for its defaults", n)
	default:
		r.readOptions("models."+name, n, options, nil)
	}
	if options != nil {
		target.Set(reflect.ValueOf(options))
	}
	return exact
}

// listItems also takes a list without its brackets, such as 0, 0, 3.
func listItems(n *node) []*node {
	if n.shape != scalar {
		return n.items
	}
	if n.quoted {
		return []*node{n}
	}
	var items []*node
	for text := range strings.SplitSeq(strings.Trim(n.text, "()"), ",") {
		items = append(items, &node{origin: n.origin, shape: scalar, text: strings.TrimSpace(text)})
	}
	return items
}

// numberOrPair matches a list without its brackets that could as well have a decimal comma, such as 2,5.
var numberOrPair = regexp.MustCompile(`^\d+,\d[^\d,.]*$`)

func (r *reader) readList(key string, n *node, f field) {
	items := listItems(n)
	if n.shape == mapping || f.value.Kind() == reflect.Array && len(items) != f.value.Len() {
		r.fault(n.origin, key, "%v is not allowed; give %s", n, describeField(f))
		return
	}
	if f.value.Kind() == reflect.Slice {
		if f.value.Type().Elem().Kind() == reflect.Float64 && n.shape == scalar && numberOrPair.MatchString(n.text) {
			r.fault(n.origin, key, "%v may be one number or two; write %s or [%s]", n,
				strings.Replace(n.text, ",", ".", 1), strings.Replace(n.text, ",", ", ", 1))
			return
		}
		f.value.Set(reflect.MakeSlice(f.value.Type(), len(items), len(items)))
	}
	for i, item := range items {
		r.read(fmt.Sprintf("%s[%d]", key, i), item, field{f.key, f.value.Index(i), f.tag})
	}
}
