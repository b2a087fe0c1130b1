package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Each Go block of the manual must be an excerpt of a file that is compiled and run, with the oldest
// supported versions too.
func TestManualQuotesRealCode(t *testing.T) {
	compiled := ""
	for _, path := range []string{"../controller/example_test.go", "../example_test.go", "../fixtures/example_test.go"} {
		compiled += withoutLayout(string(must(os.ReadFile(path))))
	}
	manual := string(must(os.ReadFile("../../../docs/go.md")))
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(manual, -1)
	if len(blocks) == 0 {
		t.Error("the manual has no Go blocks")
	}
	for _, block := range blocks {
		if !strings.Contains(compiled, withoutLayout(block[1])) {
			t.Errorf("no compiled file holds:\n%s", block[1])
		}
	}
}

func withoutLayout(code string) string {
	return strings.Join(strings.Fields(code), " ")
}
