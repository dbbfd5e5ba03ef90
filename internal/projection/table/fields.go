package table

import "github.com/ansdb/ansdb/internal/projection/value"

// The descriptions of columns that several tables have.
const (
	SinceDoc  = "when this row became the state"
	SourceDoc = "the file and line that it was imported from"
)

// Field is a column with the way to read it from a T.
type Field[T any] struct {
	Column
	get func(*T) (value.Value, error)
}

// Fields is a table's columns, in order.
type Fields[T any] []Field[T]

// Lazy makes a column whose value has to be read, which can fail.
func Lazy[T any](name string, kind value.Kind, doc string, get func(*T) (value.Value, error)) Field[T] {
	return Field[T]{Column{Name: name, Type: kind, Doc: doc}, get}
}

// Plain makes a column whose value is at hand.
func Plain[T any](name string, kind value.Kind, doc string, get func(*T) value.Value) Field[T] {
	return Lazy(name, kind, doc, func(t *T) (value.Value, error) { return get(t), nil })
}

// Text makes a column of text, which is null where that is empty.
func Text[T any](name, doc string, get func(*T) string) Field[T] {
	return Plain(name, value.Text, doc, func(t *T) value.Value { return value.OfTextOrNull(get(t)) })
}

// WithIndex returns the field marked as [Column.Indexed].
func (f Field[T]) WithIndex() Field[T] {
	f.Indexed = true
	return f
}

// Columns returns the value for [Table.Columns].
func (f Fields[T]) Columns() (columns []Column) {
	for _, field := range f {
		columns = append(columns, field.Column)
	}
	return columns
}

// Row returns the row that reads its columns from data.
func (f *Fields[T]) Row(data T) Row { return &row[T]{f, data} }

type row[T any] struct {
	fields *Fields[T]
	data   T
}

func (r *row[T]) Value(column int) (value.Value, error) { return (*r.fields)[column].get(&r.data) }
