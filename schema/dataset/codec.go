package dataset

import (
	"bytes"

	"github.com/parquet-go/parquet-go"

	"beamloom/schema"
)

// A codec maps a Go value to Parquet's leaf columns and back. The sensors of a scenario decide the columns, so a
// table's codec is put together at run time from the parts in this file.
type codec[T any] struct {
	node   parquet.Node
	leaves int
	put    func(value *T, to []leaf, at levels)
	get    func(value *T, from []leaf, at levels)
}

// levels is a position in Dremel's encoding. depth counts the lists that enclose it.
type levels struct{ repetition, definition, depth int }

// leaf holds the values of one leaf column that are waiting to be written or decoded.
type leaf struct {
	values []parquet.Value
	column int
	// wanted is for reading, and ofBytes for writing.
	wanted, ofBytes bool
}

func (l *leaf) push(value parquet.Value, at levels) {
	l.values = append(l.values, value.Level(at.repetition, at.definition, l.column))
}

// listLength counts the elements of the list at this depth that the first value begins.
func (l *leaf) listLength(depth int) int {
	count := 1
	for i := 1; i < len(l.values) && l.values[i].RepetitionLevel() >= depth; i++ {
		if l.values[i].RepetitionLevel() == depth {
			count++
		}
	}
	return count
}

func pushNulls(leaves []leaf, at levels) {
	for i := range leaves {
		leaves[i].push(parquet.Value{}, at)
	}
}

// skipOne drops the null that stands for an absent value or an empty list in each leaf below it.
func skipOne(leaves []leaf) {
	for i := range leaves {
		if len(leaves[i].values) > 0 {
			leaves[i].values = leaves[i].values[1:]
		}
	}
}

// guide returns a leaf that is being read, whose levels give the shape of the value. It is nil if there is none.
func guide(leaves []leaf) *leaf {
	for i := range leaves {
		if len(leaves[i].values) > 0 {
			return &leaves[i]
		}
	}
	return nil
}

func scalar[T any](node parquet.Node, wrap func(T) parquet.Value, unwrap func(parquet.Value) T) codec[T] {
	return codec[T]{
		node:   node,
		leaves: 1,
		put:    func(value *T, to []leaf, at levels) { to[0].push(wrap(*value), at) },
		get: func(value *T, from []leaf, _ levels) {
			if values := from[0].values; len(values) > 0 {
				*value, from[0].values = unwrap(values[0]), values[1:]
			}
		},
	}
}

func byteString(node parquet.Node) codec[[]byte] {
	return scalar(node, parquet.ByteArrayValue, func(v parquet.Value) []byte { return bytes.Clone(v.ByteArray()) })
}

var (
	number  = scalar(parquet.Leaf(parquet.DoubleType), parquet.DoubleValue, parquet.Value.Double)
	boolean = scalar(parquet.Leaf(parquet.BooleanType), parquet.BooleanValue, parquet.Value.Boolean)
	integer = scalar(parquet.Int(32),
		func(n int) parquet.Value { return parquet.Int32Value(int32(n)) },
		func(v parquet.Value) int { return int(v.Int32()) })
	text = scalar(parquet.Encoded(parquet.String(), &parquet.RLEDictionary),
		func(s string) parquet.Value { return parquet.ByteArrayValue([]byte(s)) },
		func(v parquet.Value) string { return string(v.ByteArray()) })
	rawArray = byteString(parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain))
	// A denseArray holds floats that compression would shrink by a few percent, at several times the cost.
	denseArray = byteString(parquet.Compressed(
		parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain), &parquet.Uncompressed))
	// An encodedBlob is compressed already. The dictionary stores it once for all the links that share it.
	encodedBlob = byteString(parquet.Compressed(
		parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.RLEDictionary), &parquet.Uncompressed))
	vector = sequence(number, func(*schema.Vec3) int { return 3 }, func(*schema.Vec3, int) {}, coordinate)
)

func coordinate(v *schema.Vec3, axis int) *float64 {
	switch axis {
	case 0:
		return &v.X
	case 1:
		return &v.Y
	}
	return &v.Z
}

// sequence is a Parquet list. When decoding, resize makes room for its elements.
func sequence[T, E any](of codec[E], length func(*T) int, resize func(*T, int), element func(*T, int) *E) codec[T] {
	return codec[T]{
		node:   parquet.List(of.node),
		leaves: of.leaves,
		put: func(value *T, to []leaf, at levels) {
			count := length(value)
			if count == 0 {
				pushNulls(to, at)
			}
			inner := levels{at.repetition, at.definition + 1, at.depth + 1}
			for i := range count {
				of.put(element(value, i), to, inner)
				inner.repetition = inner.depth
			}
		},
		get: func(value *T, from []leaf, at levels) {
			shape := guide(from)
			if shape == nil || shape.values[0].DefinitionLevel() <= at.definition {
				skipOne(from)
				return
			}
			inner := levels{definition: at.definition + 1, depth: at.depth + 1}
			count := shape.listLength(inner.depth)
			resize(value, count)
			for i := range count {
				of.get(element(value, i), from, inner)
			}
		},
	}
}

func list[E any](of codec[E]) codec[[]E] {
	return sequence(of, func(s *[]E) int { return len(*s) }, func(s *[]E, count int) { *s = make([]E, count) },
		func(s *[]E, i int) *E { return &(*s)[i] })
}

// nullable writes null where present is false. Decoding a null leaves the value as it is.
func nullable[T any](of codec[T], present func(*T) bool) codec[T] {
	return codec[T]{
		node:   parquet.Optional(of.node),
		leaves: of.leaves,
		put: func(value *T, to []leaf, at levels) {
			if !present(value) {
				pushNulls(to, at)
				return
			}
			at.definition++
			of.put(value, to, at)
		},
		get: func(value *T, from []leaf, at levels) {
			if shape := guide(from); shape == nil || shape.values[0].DefinitionLevel() <= at.definition {
				skipOne(from)
				return
			}
			at.definition++
			of.get(value, from, at)
		},
	}
}

// via stores a T as the part of it that find points to.
func via[T, P any](of codec[P], find func(*T) *P) codec[T] {
	return codec[T]{
		node:   of.node,
		leaves: of.leaves,
		put:    func(value *T, to []leaf, at levels) { of.put(find(value), to, at) },
		get:    func(value *T, from []leaf, at levels) { of.get(find(value), from, at) },
	}
}

// converted is via for a part that has no address.
func converted[T, P any](of codec[P], read func(*T) P, write func(*T, P)) codec[T] {
	return codec[T]{
		node:   of.node,
		leaves: of.leaves,
		put: func(value *T, to []leaf, at levels) {
			part := read(value)
			of.put(&part, to, at)
		},
		get: func(value *T, from []leaf, at levels) {
			if guide(from) != nil {
				part := read(value)
				of.get(&part, from, at)
				write(value, part)
			}
		},
	}
}

// pointer writes null for nil, so that a zero is never taken for a null.
func pointer[T any](of codec[T]) codec[*T] {
	return nullable(via(of, func(p **T) *T {
		if *p == nil {
			*p = new(T)
		}
		return *p
	}), func(p **T) bool { return *p != nil })
}

type field[T any] struct {
	name string
	codec[T]
}

func member[T, P any](name string, of codec[P], find func(*T) *P) field[T] {
	return field[T]{name, via(of, find)}
}

// orderedGroup keeps fields in the order given, where parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func record[T any](fields ...field[T]) codec[T] {
	group, leaves := orderedGroup{Group: parquet.Group{}}, 0
	for _, f := range fields {
		group.Group[f.name] = f.node
		group.fields = append(group.fields, parquet.Group{f.name: f.node}.Fields()...)
		leaves += f.leaves
	}
	return codec[T]{
		node:   group,
		leaves: leaves,
		put: func(value *T, to []leaf, at levels) {
			for i := range fields {
				fields[i].put(value, to[:fields[i].leaves], at)
				to = to[fields[i].leaves:]
			}
		},
		get: func(value *T, from []leaf, at levels) {
			for i := range fields {
				fields[i].get(value, from[:fields[i].leaves], at)
				from = from[fields[i].leaves:]
			}
		},
	}
}
