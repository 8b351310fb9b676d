package toy

import (
	"testing"

	"github.com/dashgym/dashgym/env"
	"github.com/dashgym/dashgym/env/envtest"
)

func TestTheToysKeepTheContract(t *testing.T) {
	for _, err := range []error{
		envtest.Check(TMaze(), nil), envtest.Check(Catch(), nil), envtest.Check(Catch(), env.Settings{"grid": "channels"}),
	} {
		if err != nil {
			t.Error(err)
		}
	}
}
