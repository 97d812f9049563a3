module github.com/chaoslock/chaoslock/suites/drivers/redsync-old

go 1.26.0

require (
	github.com/chaoslock/chaoslock v0.0.0
	github.com/go-redis/redis/v8 v8.11.4
	github.com/go-redsync/redsync/v4 v4.0.4
)

require (
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/dgryski/go-rendezvous v0.0.0-20200823014737-9f7001d12a5f // indirect
	github.com/hashicorp/errwrap v1.0.0 // indirect
	github.com/hashicorp/go-multierror v1.1.0 // indirect
)

replace github.com/chaoslock/chaoslock => ../../..
