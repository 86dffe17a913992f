package msi

import (
	"errors"
	"io"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A database and a row are handles of msi.dll. A row's columns count from 1.
type (
	database uint32
	row      uint32
)

// call is for the functions that return an error code.
//
//go:uintptrescapes
func call(function string, args ...uintptr) error {
	if code, _, _ := msiFunction(function).Call(args...); uint32(code) != 0 {
		return windows.Errno(uint32(code))
	}
	return nil
}

func msiFunction(name string) *windows.LazyProc {
	return windows.NewLazySystemDLL("msi.dll").NewProc(name)
}

func closeHandle[H ~uint32](handle H) { _ = call("MsiCloseHandle", uintptr(handle)) }

// withDatabase opens an installer for reading only.
func withDatabase(path string, use func(database) error) error {
	const readOnly = 0
	runtime.LockOSThread() // a handle must be closed by the thread that got it
	defer runtime.UnlockOSThread()
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	var db database
	err = call("MsiOpenDatabaseW", uintptr(unsafe.Pointer(name)), readOnly, uintptr(unsafe.Pointer(&db)))
	if err != nil {
		return err
	}
	defer closeHandle(db)
	return use(db)
}

// each visits the rows of a query.
func (db database) each(query string, visit func(row) error) error {
	text, err := windows.UTF16PtrFromString(query)
	if err != nil {
		return err
	}
	var view uint32
	err = call("MsiDatabaseOpenViewW", uintptr(db), uintptr(unsafe.Pointer(text)), uintptr(unsafe.Pointer(&view)))
	if err != nil {
		return err
	}
	defer closeHandle(view)
	for err = call("MsiViewExecute", uintptr(view), 0); err == nil; {
		var r row
		if err = call("MsiViewFetch", uintptr(view), uintptr(unsafe.Pointer(&r))); err == nil {
			err = visit(r)
			closeHandle(r)
		}
	}
	if errors.Is(err, windows.ERROR_NO_MORE_ITEMS) {
		return nil
	}
	return err
}

// textBuffer is longer than any name in an installer's tables.
type textBuffer [1024]uint16

// template returns PLATFORM;LANGUAGE, or "".
func (db database) template() string {
	const templateProperty = 7
	var summary, kind uint32
	if call("MsiGetSummaryInformationW", uintptr(db), 0, 0, uintptr(unsafe.Pointer(&summary))) != nil {
		return ""
	}
	defer closeHandle(summary)
	var number int32
	var moment windows.Filetime
	var text textBuffer
	size := uint32(len(text))
	_ = call("MsiSummaryInfoGetPropertyW", uintptr(summary), templateProperty,
		uintptr(unsafe.Pointer(&kind)), uintptr(unsafe.Pointer(&number)), uintptr(unsafe.Pointer(&moment)),
		uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&size)))
	return windows.UTF16ToString(text[:])
}

// saveStream copies one of the installer's streams to a file.
func (db database) saveStream(name, path string) error {
	to, err := os.Create(path)
	if err != nil {
		return err
	}
	err = db.each("SELECT `Name`, `Data` FROM `_Streams`", func(r row) (err error) {
		if r.text(1) == name {
			_, err = io.Copy(to, stream{r, 2})
		}
		return err
	})
	return errors.Join(err, to.Close())
}

func (r row) text(column uintptr) string {
	var text textBuffer
	size := uint32(len(text))
	_ = call("MsiRecordGetStringW", uintptr(r), column, uintptr(unsafe.Pointer(&text)), uintptr(unsafe.Pointer(&size)))
	return windows.UTF16ToString(text[:])
}

func (r row) number(column uintptr) int {
	n, _, _ := msiFunction("MsiRecordGetInteger").Call(uintptr(r), column)
	return int(int32(n))
}

// A stream is a column that holds binary data.
type stream struct {
	row    row
	column uintptr
}

func (s stream) Read(p []byte) (int, error) {
	size := uint32(len(p))
	err := call("MsiRecordReadStream", uintptr(s.row), s.column,
		uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(unsafe.Pointer(&size)))
	switch {
	case err != nil:
		return 0, err
	case size == 0:
		return 0, io.EOF
	}
	return int(size), nil
}
