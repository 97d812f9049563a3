package cluster

import "github.com/chaoslock/chaoslock/faults/wire"

// noProgram stands in for a server where a lock needs none.
var noProgram = &program{name: "none", protocol: &wire.Protocol{}, installed: func() error { return nil }}

// serverless has nothing that could stand between a client and its lock.
type serverless struct{ independent }

func newServerless(c *Cluster) layout { return serverless{independent{c}} }

func (serverless) quorum() bool                  { return true }
func (serverless) reaches(func(*node) bool) bool { return true }
