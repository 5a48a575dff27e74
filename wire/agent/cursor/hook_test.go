package cursor

import "testing"

func TestARootOnWindowsLosesItsLeadingSlash(t *testing.T) {
	t.Parallel()
	for path, want := range map[string]string{"/c:/Users/x": "c:/Users/x", `C:\Users\x`: `C:\Users\x`, "//server/share": "//server/share"} {
		if got := nativePath(path, "windows"); got != want || nativePath(path, "linux") != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}
