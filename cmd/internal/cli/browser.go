package cli

import (
	"os"
	"os/exec"
	"runtime"

	"proceed-mcp/state/home"
)

// openBrowser may fail unseen, since the address is printed too.
func openBrowser(page string) {
	var opener *exec.Cmd
	switch {
	case os.Getenv("BROWSER") != "":
		opener = exec.Command(os.Getenv("BROWSER"), page)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", page)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		opener = exec.Command("xdg-open", page)
	default:
		return
	}
	opener.Env = home.ChildEnviron()
	_ = opener.Start()
}
