// Package msi takes files out of a Windows installer without running it. Windows' own
// libraries read the database and unpack the cabinets, and need no administrator for that.
package msi

// A Package is what an installer holds.
type Package struct {
	// Platform is x64, Arm64 or Intel.
	Platform string

	path  string
	files map[string]file
}

// A file is a row of the installer's File table.
type file struct {
	// key is its name within the cabinet.
	key  string
	size int64
	// cabinet names the stream that holds it. It is empty for a file that lies beside the installer.
	cabinet string
}

// Has reports whether the package installs a file of this name, in whatever directory.
func (p *Package) Has(name string) bool {
	_, found := p.files[name]
	return found
}
