package cel_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// The variable `spec`. It has no field "absent".
const specJSON = `{
  "on": true, "off": false, "count": 3, "zero": 0, "ratio": 0.25, "name": "shelf", "empty": "",
  "title": "Ünï 世界 🙂", "nothing": null, "none": [], "blank": {},
  "ports": [443, 80, 80, -1], "hosts": ["b.example", "a.example", "", "é"], "mixed": [1, 1.0, "1", null, [1]],
  "labels": {"app": "shelf", "a.b/c": "x", "é": ""},
  "env": [{"name": "A", "value": "1"}, {"name": "B"}, {"name": "C", "value": null}],
  "tls": {"enabled": false, "secret": null}}`

// A sort is a rough type. In the forms below, <sort> is an expression of that sort, and
// <sort x:other> one in which the variable x has the other sort.
type sort struct {
	leaves []string
	forms  []string
}

var grammar = map[string]sort{
	"bool": {
		leaves: []string{"true", "false", "spec.on", "spec.off", "spec.tls.enabled", "has(spec.name)",
			"has(spec.absent)", "has(spec.nothing)", "has(spec.tls.secret)", "has(spec.blank.a)",
			// A NUL may be in a string, but not in a key that an expression makes.
			`('a\u0000b' in {'a': 1})`, `('a\u0000b' > 'a')`, `'a\u0000b'.endsWith('b')`},
		forms: []string{
			"!<bool>", "<bool> && <bool>", "<bool> || <bool>", "<bool> || <any>", "<any> && <bool>",
			"<any> <equality> <any>", "<number> <comparison> <number>", "<string> <comparison> <string>",
			"<bool> <comparison> <bool>", "<ints> <equality> <ints>", "<map> <equality> <map>",
			"<int> in <ints>", "<string> in <strings>", "<any> in <list>", "<any> in <map>", "has((<map>).a)",
			"<string>.contains(<string>)", "<string>.startsWith(<string>)", "<string>.endsWith(<string>)",
			"<string>.matches(<pattern>)",
			"<ints>.all(x, <bool x:int>)", "<ints>.exists(x, x > <int x:int>)", "<list>.exists(y, <bool y:any>)",
			"<strings>.all(y, <bool y:string>)", "<map>.exists(x, <bool x:string>)", "spec.env.all(e, has(e.value) || <bool>)",
		},
	},
	"int": {
		leaves: []string{"0", "1", "2", "3", "7", "-1", "-5", "007", "spec.count", "spec.zero",
			"9007199254740993", "9223372036854775807", "-9223372036854775808"},
		forms: []string{
			"-<int>", "<int> <arithmetic> <int>", "<int> % <int>", "size(<string>)", "size(<list>)", "<map>.size()",
			"<string>.lastIndexOf(<string>)", "<string>.size()", "int(<number>)", "int(<string>)", "int(string(<int>))", "<ints>[<position>]",
		},
	},
	"double": {
		leaves: []string{"0.0", "-0.0", "1.0", "1.5", "-2.75", "0.1", ".5", "-.25e1", "1e3", "1e6", "1e21", "1.5E-7", "0.0001",
			"123456.789", "1e308", "5e-324", "9007199254740992.0", "9223372036854775808.0", "spec.ratio"},
		forms: []string{"-<double>", "<double> <arithmetic> <double>", "<doubles>[<position>]"},
	},
	"string": {
		leaves: []string{`''`, `'a'`, `"b"`, `'ab'`, `'a,b,,c'`, `','`, `'.'`, `'42'`, `'-7'`, `'+3'`, `' 1'`, `'é'`, `'ß'`,
			`'\u00e9\n'`, `"\t\"\\'"`, `'世界'`, `'🙂z'`, `'\uffff'`,
			"spec.name", "spec.empty", "spec.title", "spec.labels['a.b/c']", "spec.env[0].value"},
		forms: []string{
			"<string> + <string>", "string(<number>)", "string(<bool>)", "string(<string>)", "<string>.upperAscii()",
			"<string>.substring(<position>)", "<string>.substring(<position>, <position>)",
			"<string>.lowerAscii()", "<string>.replace(<string>, <string>)", "<string>.replace(<string>, <string>, <limit>)",
			"<strings>.join()", "<strings>.join(<string>)", "<strings>[<position>]",
		},
	},
	"ints": {
		leaves: []string{"[]", "[3, 1, 2]", "spec.ports", "spec.none"},
		forms: []string{
			"[<int>]", "[<int>, <int>, <int>,]", "<ints> + <ints>", "<ints>.sort()", "<ints>.distinct()",
			"<ints>.filter(x, <bool x:int>)", "<ints>.map(x, x * <int x:int>)", "<strings>.map(y, <int y:string>)",
			"<ints>.map(x, <bool x:int>, <int x:int>)",
		},
	},
	"doubles": {
		leaves: []string{"[2.5, -1.0, 2.5]"},
		forms:  []string{"[<double>, <double>]", "<doubles> + <doubles>", "<doubles>.sort()", "<doubles>.distinct()"},
	},
	"strings": {
		leaves: []string{"[]", "['b', 'a', 'B']", "spec.hosts", "spec.env.map(e, e.name)"},
		forms: []string{
			"[<string>, <string>]", "<strings> + <strings>", "<string>.split(<string>)", "<strings>.sort()",
			"<string>.split(<string>, <limit>)", "<strings>.distinct()", "<strings>.filter(y, <bool y:string>)", "<ints>.map(x, <string x:int>)",
			"<map>.map(x, x)", "<map>.filter(x, <bool x:string>)",
		},
	},
	"list": {
		leaves: []string{"spec.mixed", "spec.env", "[null]"},
		forms: []string{"<ints>", "<doubles>", "<strings>", "[<any>, <any>]", "<list> + <list>", "<list>.distinct()",
			"<list>.map(x, <any x:any>)", "[<bool>, <bool>].sort()"},
	},
	"map": {
		leaves: []string{"{}", "{'a': 1}", "{'a': null, 'b': []}", "spec.labels", "spec.tls", "spec.blank", "spec.env[2]"},
		forms:  []string{"{'a': <any>}", "{string(<string>): <any>}", "{'b': <any>, string(<string>): <int>}"},
	},
	"any": {
		leaves: []string{"null", "spec.nothing", "spec.absent", "spec.tls.secret", "spec.absent.deeper", "1", "1.0", "'a'"},
		forms: []string{"<bool>", "<number>", "<string>", "<list>", "<map>", "<map>.a", "<map>[<string>]",
			"<list>[<position>]", "<list>[<double>]"},
	},
	"number": {leaves: []string{"1", "1.0", "2"}, forms: []string{"<int>", "<double>"}},
}

// tokens are the holes that are filled with one word.
var tokens = map[string][]string{
	"arithmetic": {"+", "-", "*", "/"},
	"comparison": {"==", "!=", "<", "<=", ">", ">="},
	"equality":   {"==", "!="},
	"limit":      {"-1", "0", "1", "2", "3"},
	"pattern":    {`''`, `'^a'`, `'b$'`, `'^.$'`, `'^[a-z]+$'`, `'\\d{2}'`, `'(a|é),?'`, `'^[^,]*,'`},
	"position":   {"0", "0", "1", "1", "2", "3"},
}

var (
	hole     = regexp.MustCompile(`<(\w+)(?: (\w):(\w+))?>`)
	topSorts = []string{"bool", "bool", "int", "double", "string", "string", "list", "map", "any"}
)

type variable struct{ name, sort string }

type generator struct{ *rand.Rand }

func (g generator) pick(choices []string) string {
	return choices[g.IntN(len(choices))]
}

func (g generator) whole() string {
	return g.compound(g.pick(topSorts), 1+g.IntN(4), nil)
}

// A few operands have the wrong sort or no brackets, to try errors and precedence.
func (g generator) operand(sort string, depth int, scope []variable) string {
	if g.IntN(40) == 0 {
		sort = "any"
	}
	if depth == 0 || g.IntN(5) == 0 {
		return g.leaf(sort, scope)
	}
	if g.IntN(6) == 0 {
		return g.compound(sort, depth, scope)
	}
	return "(" + g.compound(sort, depth, scope) + ")"
}

func (g generator) leaf(sort string, scope []variable) string {
	for _, v := range scope {
		if v.sort == sort && g.IntN(3) > 0 {
			return v.name
		}
	}
	return g.pick(grammar[sort].leaves)
}

func (g generator) compound(sort string, depth int, scope []variable) string {
	form := g.pick(grammar[sort].forms)
	if g.IntN(12) == 0 {
		form = fmt.Sprintf("<bool> ? <%s> : <%[1]s>", sort)
	}
	if hole.FindString(form) == form && !strings.Contains(form, " ") {
		depth++ // The form only narrows the sort.
	}
	return hole.ReplaceAllStringFunc(form, func(text string) string {
		parts := hole.FindStringSubmatch(text)
		if words, ok := tokens[parts[1]]; ok {
			return g.pick(words)
		}
		if parts[2] == "" {
			return g.operand(parts[1], depth-1, scope)
		}
		return g.operand(parts[1], depth-1, append(slices.Clip(scope), variable{parts[2], parts[3]}))
	})
}
