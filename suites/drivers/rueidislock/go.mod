module github.com/chaoslock/chaoslock/suites/drivers/rueidislock

go 1.26.0

require (
	github.com/chaoslock/chaoslock v0.0.0
	github.com/redis/rueidis v1.0.80
)

require golang.org/x/sys v0.51.0 // indirect

replace github.com/chaoslock/chaoslock => ../../..
