package process

import (
	"errors"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Running is false for a process that has ended, even if its parent has yet to notice.
func Running(id int) bool {
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(id))
	if err != nil {
		return id > 0 && errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	state, _ := windows.WaitForSingleObject(handle, 0)
	return state != windows.WAIT_OBJECT_0
}

// Command gives the words of a process and its parent's id, or nothing.
func Command(id int) (words []string, parent int) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_INFORMATION|windows.PROCESS_VM_READ, false, uint32(id))
	if err != nil {
		return nil, 0
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var basic windows.PROCESS_BASIC_INFORMATION
	size := uint32(unsafe.Sizeof(basic))
	if windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), size,
		nil) != nil {
		return nil, 0
	}
	// The line lies in the process's own memory, three pointers away.
	read := func(from uintptr, to unsafe.Pointer, size uintptr) bool {
		return windows.ReadProcessMemory(handle, from, (*byte)(to), size, nil) == nil
	}
	var parameters uintptr
	var line struct {
		bytes, _ uint16
		text     uintptr
	}
	at := uintptr(unsafe.Pointer(basic.PebBaseAddress)) + unsafe.Offsetof(windows.PEB{}.ProcessParameters)
	if !read(at, unsafe.Pointer(&parameters), unsafe.Sizeof(parameters)) {
		return nil, 0
	}
	at = parameters + unsafe.Offsetof(windows.RTL_USER_PROCESS_PARAMETERS{}.CommandLine)
	if !read(at, unsafe.Pointer(&line), unsafe.Sizeof(line)) {
		return nil, 0
	}
	text := make([]uint16, line.bytes/2+1)
	if !read(line.text, unsafe.Pointer(&text[0]), uintptr(line.bytes)) {
		return nil, 0
	}
	words, _ = windows.DecomposeCommandLine(windows.UTF16ToString(text)) // It fails only on a zero within the text.
	return words, int(basic.InheritedFromUniqueProcessId)
}
