package specdrift

import (
	"bytes"
	"slices"
)

// members is a JSON object cut into its keys and values, all still in text. Cutting follows only
// quotes and brackets, and so costs a small part of what decoding does.
type members []member

type member struct {
	key   []byte // Without its quotes.
	value []byte
}

const jsonSpace = " \t\r\n"

// splitObject fails unless text is one object with balanced quotes and brackets.
func splitObject(text []byte) (members, bool) {
	text = bytes.Trim(text, jsonSpace)
	if len(text) < 2 || text[0] != '{' || text[len(text)-1] != '}' {
		return nil, false
	}
	rest := bytes.Trim(text[1:len(text)-1], jsonSpace)
	found := make(members, 0, 8)
	for more := len(rest) > 0; more; {
		end := endOfItem(rest)
		if end < 0 {
			return nil, false
		}
		next, ok := splitMember(bytes.Trim(rest[:end], jsonSpace))
		if !ok {
			return nil, false
		}
		found = append(found, next)
		rest, more = bytes.CutPrefix(rest[end:], []byte(","))
	}
	return found, true
}

func splitMember(text []byte) (member, bool) {
	if len(text) == 0 || text[0] != '"' {
		return member{}, false
	}
	end := closingQuote(text, 0)
	value, ok := bytes.CutPrefix(bytes.TrimLeft(text[end+1:], jsonSpace), []byte(":"))
	value = bytes.TrimLeft(value, jsonSpace)
	return member{text[1:end], value}, ok && len(value) > 0
}

// endOfItem finds the first comma outside quotes and brackets, or else the end. It gives -1 if
// they do not balance.
func endOfItem(text []byte) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			if i = closingQuote(text, i); i < 0 {
				return -1
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return -1
			}
		case ',':
			if depth == 0 {
				return i
			}
		}
	}
	if depth > 0 {
		return -1
	}
	return len(text)
}

func closingQuote(text []byte, opening int) int {
	for i := opening + 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func (m members) index(key string) int {
	return slices.IndexFunc(m, func(each member) bool { return string(each.key) == key })
}

func (m members) join() []byte {
	text := []byte{'{'}
	for i, each := range m {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(text, '"'), each.key...)
		text = append(append(text, `":`...), each.value...)
	}
	return append(text, '}')
}
