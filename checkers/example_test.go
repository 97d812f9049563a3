package checkers_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/chaoslock/chaoslock/checkers"
	"github.com/chaoslock/chaoslock/checkers/history"
)

func ExampleCheck() {
	h, err := history.Parse(context.Background(), strings.NewReader(`{"chaoslock":1,"model":"lease","lease":1000}
{"time":0,"process":0,"type":"invoke","f":"acquire","key":"sku:1"}
{"time":10,"process":0,"type":"ok","f":"acquire","key":"sku:1"}
{"time":1200,"process":1,"type":"invoke","f":"acquire","key":"sku:1"}
{"time":1210,"process":1,"type":"ok","f":"acquire","key":"sku:1"}
{"time":1500,"process":0,"type":"invoke","f":"release","key":"sku:1"}
{"time":1510,"process":0,"type":"fail","f":"release","key":"sku:1"}`))
	if err != nil {
		log.Fatal(err)
	}
	report := checkers.Check(context.Background(), h)
	fmt.Println(report.Verdict)
	for _, v := range report.Violations {
		fmt.Printf("%s: %s\n", v.Kind, v.Message)
	}
	// Output:
	// violated
	// overlap: client 1 got "sku:1" while client 0 still believed that it held it
}
