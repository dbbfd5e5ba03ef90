package witness

import (
	"cmp"

	"golang.org/x/sys/windows"
)

const errOtherDevice = windows.ERROR_NOT_SAME_DEVICE

func renameNoReplace(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(from)
	target, targetErr := windows.UTF16PtrFromString(to)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	return windows.MoveFileEx(source, target, windows.MOVEFILE_WRITE_THROUGH)
}
