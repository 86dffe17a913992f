package target

import (
	"fmt"
	"os"
	"time"
)

// BootTimeoutVariable names the environment variable that sets how long a boot may take.
const BootTimeoutVariable = "OSDELTA_BOOT_TIMEOUT"

// BootTimeout returns the user's limit for one boot, or else the driver's usual one.
func BootTimeout(usual time.Duration) (time.Duration, error) {
	text := os.Getenv(BootTimeoutVariable)
	if text == "" {
		return usual, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%s=%s is not a duration such as 5m", BootTimeoutVariable, text)
	}
	return timeout, nil
}
