package home

import (
	"fmt"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

func currentUser() (*windows.SID, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, fmt.Errorf("find the current account: %w", err)
	}
	return user.User.Sid, nil
}

// protect closes a folder to other accounts. What is made inside it inherits that.
func protect(dir string) error {
	user, err := currentUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;" + user.String() + ")")
	if err != nil {
		return err
	}
	acl, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	const replaceInherited = windows.DACL_SECURITY_INFORMATION | windows.PROTECTED_DACL_SECURITY_INFORMATION
	err = windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT, replaceInherited, nil, nil, acl, nil)
	if err != nil {
		return &fs.PathError{Op: "protect", Path: dir, Err: err}
	}
	return nil
}

func checkPrivate(path string) error {
	user, err := currentUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return &fs.PathError{Op: "read the permissions of", Path: path, Err: err}
	}
	// No list at all lets everybody in.
	if acl, _, err := descriptor.DACL(); err != nil || acl == nil || admitsOthers(acl, user) {
		const fix = `icacls "%s" /reset, and then: icacls "%[1]s" /inheritance:r /grant:r "*%s:%s"`
		return tooOpen(path, fmt.Sprintf(fix, path, user, fullControl(path)))
	}
	return nil
}

func fullControl(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "(OI)(CI)F"
	}
	return "F"
}

// admitsOthers lets the system and administrators pass: like root, they can take any file anyway.
func admitsOthers(acl *windows.ACL, user *windows.SID) bool {
	for i := range uint32(acl.AceCount) {
		var ace *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(acl, i, &ace) != nil {
			return true
		}
		if ace.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE {
			continue
		}
		sid := (*windows.SID)(unsafe.Pointer(&ace.SidStart))
		if ace.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE ||
			!sid.Equals(user) && !sid.IsWellKnown(windows.WinLocalSystemSid) &&
				!sid.IsWellKnown(windows.WinBuiltinAdministratorsSid) {
			return true
		}
	}
	return false
}

// checkMine has nothing to check: a new file inherits the folder's list, whoever makes it.
func checkMine(string) error { return nil }
