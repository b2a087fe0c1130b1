package engine

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

// The file comes from tests/go/native_answers.py.
func TestAnswersEqualTheNativeLibrarys(t *testing.T) {
	path := os.Getenv("SPECDRIFT_NATIVE_ANSWERS")
	if path == "" {
		t.Skip("this needs the answers that `make test-go` writes")
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	specs := map[string]*Spec{}
	for _, name := range BuiltinNames() {
		specs[name] = Builtin(name)
	}
	compared := map[string]int{}
	for lines := json.NewDecoder(file); lines.More(); {
		var native struct {
			Group, Spec     string
			Request, Answer []byte
		}
		if err := lines.Decode(&native); err != nil {
			t.Fatal(err)
		}
		answer, err := Call(specs[native.Spec], native.Request)
		if err != nil {
			answer = []byte(err.Error())
		}
		compared[native.Group]++
		if !bytes.Equal(answer, native.Answer) {
			t.Errorf("%s, number %d: %.300q\n    Go: %.600q\nnative: %.600q",
				native.Group, compared[native.Group], native.Request, answer, native.Answer)
		}
	}
	if len(compared) == 0 {
		t.Error("the file has no answers")
	}
	t.Log("compared:", compared)
}
