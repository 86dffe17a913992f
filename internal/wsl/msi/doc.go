// Package msi takes files out of a Windows installer without running it. Windows' own
// libraries read the database and unpack the cabinets, and need no administrator for that.
package msi
