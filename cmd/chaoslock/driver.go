package main

import (
	"errors"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/chaoslock/chaoslock/harness/driver"
	"github.com/chaoslock/chaoslock/harness/lock"
)

// splitDriver returns the arguments before --, and the lock behind the command after it, or nil.
func splitDriver(cmd *cobra.Command, args []string) ([]string, *lock.Kind, error) {
	at := cmd.ArgsLenAtDash()
	if at < 0 {
		return args, nil, nil
	} else if at == len(args) {
		return nil, nil, errors.New("the driver's command is missing after --")
	}
	if _, err := exec.LookPath(args[at]); err != nil {
		return nil, nil, fmt.Errorf("the driver cannot be started: %w", err)
	}
	return args[:at], new(driver.Kind(args[at:]...)), nil
}
