package state

// An Upgrade is what `osdelta upgrade` must remember from one recording to the next.
type Upgrade struct {
	// From is the version of WSL at the start.
	From string `json:"from"`
	// Kernel and Modules are the copies of that version's. They are empty if none could be kept.
	Kernel  string `json:"kernel,omitempty"`
	Modules string `json:"modules,omitempty"`
	// PreRelease has the update go to the newest pre-release.
	PreRelease bool `json:"pre_release,omitempty"`
	// StopsBeforeUpdate leaves the update to the user.
	StopsBeforeUpdate bool `json:"stops_before_update,omitempty"`
}
