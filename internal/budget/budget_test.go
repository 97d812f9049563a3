package budget_test

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/chaoslock/chaoslock/internal/budget"
)

func TestAHeapPastTheBoundEndsTheContext(t *testing.T) {
	ctx, cancel := budget.Limit(t.Context(), time.Minute, 32)
	defer cancel()
	ballast := make([]byte, 64<<20)
	<-ctx.Done()
	if runtime.KeepAlive(ballast); !strings.Contains(context.Cause(ctx).Error(), "out of memory") {
		t.Error(context.Cause(ctx))
	}
}
