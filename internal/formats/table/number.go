package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// oneGroup matches the numbers whose mark may as well separate thousands, such as 1,234.
	oneGroup = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	// grouped matches the numbers whose thousands are beyond doubt, such as 1,234.5 and 1 234,5.
	grouped = regexp.MustCompile(
		`^[-+]?[1-9]\d{0,2}(?:(,)\d{3}(?:,\d{3})*\.\d+|(\.)\d{3}(?:\.\d{3})*,\d+|([\pZ'’])\d{3}(?:[\pZ'’]\d{3})*(?:[.,]\d+)?)$`)
)

// decimalMark is what a file has shown so far of its way to write fractions. A file has only one.
type decimalMark struct {
	mark    byte
	example string
	line    int
	certain bool
}

// Float reads a finite number, with a decimal point or a decimal comma.
func (r *Reader) Float(column string) float64 {
	if cell := r.cell(column); r.decimal.certain && r.decimal.mark == '.' && isPlainDecimal(cell) {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			return value
		}
	}
	cell := r.Text(column)
	digits := strings.Replace(cell, "−", "-", 1)
	value, valid := parseDecimal(digits)
	if !valid {
		if match := grouped.FindStringSubmatch(digits); match != nil {
			digits = strings.ReplaceAll(digits, match[1]+match[2]+match[3], "")
			value, valid = parseDecimal(digits)
		}
	}
	if !valid {
		r.fail("%s is %.40q, which is not a number", column, cell)
		return 0
	}
	if at := strings.IndexAny(digits, ".,"); at >= 0 {
		r.noteDecimalMark(digits[at], column, cell)
	}
	return value
}

// isPlainDecimal is true of nearly every number in a large file, which then needs no closer look.
func isPlainDecimal(cell string) bool {
	for _, c := range []byte(cell) {
		if c < '-' || c > '9' {
			return false
		}
	}
	return true
}

func parseDecimal(digits string) (float64, bool) {
	value, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	// ParseFloat also takes NaN, Inf and hexadecimal.
	return value, err == nil && !strings.ContainsAny(digits, "nNxX_")
}

func (r *Reader) noteDecimalMark(mark byte, column, cell string) {
	seen := &r.decimal
	if seen.mark == 0 {
		*seen = decimalMark{mark: mark, example: cell, line: r.line}
	}
	if seen.mark != mark {
		r.fail("%s is %.40q, but line %d has %.40q; use one decimal mark and no thousands separators",
			column, cell, seen.line, seen.example)
	}
	seen.certain = seen.certain || !oneGroup.MatchString(cell)
}

func (r *Reader) checkDecimalMarkIsCertain() {
	if seen := r.decimal; seen.mark == ',' && !seen.certain {
		r.line = seen.line
		r.fail("the comma in %q may mark decimals or thousands; use a decimal point and no thousands separators",
			seen.example)
	}
}

// Int reads a whole number, which may be written as 3 or 3.0.
func (r *Reader) Int(column string) int {
	cell := r.Text(column)
	if value, err := strconv.Atoi(cell); err == nil {
		return value
	}
	if oneGroup.MatchString(cell) {
		r.fail("%s is %q, which may have decimals or thousands; write a plain whole number", column, cell)
	}
	value := r.Float(column)
	if value != math.Trunc(value) || math.Abs(value) > 1<<53 {
		r.fail("%s is %.40q, which is not a whole number", column, cell)
		return 0
	}
	return int(value)
}
