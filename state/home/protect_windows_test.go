package home

import (
	"testing"

	"golang.org/x/sys/windows"

	"proceed-mcp/state/fault"
)

func TestAFileThatEverybodyCanReadIsRefused(t *testing.T) {
	t.Parallel()
	h := newHome(t, "a")
	check(t, Audit(h.Dir))
	everybody, err := windows.SecurityDescriptorFromString("D:(A;;FA;;;WD)")
	check(t, err)
	acl, _, err := everybody.DACL()
	check(t, err)
	check(t, windows.SetNamedSecurityInfo(h.path(credentialsName, "owner.a.token"), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION, nil, nil, acl, nil))
	_, err = h.Owner("a")
	wantFault(t, err, fault.StorageFailure, "icacls")
}
