package specdrift_test

import (
	"fmt"
	"log"

	specdrift "github.com/specdrift/specdrift/adapters/go"
)

func ExampleCompare() {
	desired := []byte(`{"apiVersion": "v1", "kind": "ConfigMap", "data": {"mode": "headless"}}`)
	live := []byte(`{"metadata": {"name": "main"}, "data": {"mode": "full"}}`)

	report, err := specdrift.Compare(desired, live, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	fmt.Println(string(report.Objects[0].Patch))
	// Output:
	// ConfigMap main: changed data.mode ("full", should be "headless")
	// [{"op":"replace","path":"/data/mode","value":"headless"}]
}
