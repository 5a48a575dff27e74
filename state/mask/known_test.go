package mask_test

import (
	"testing"

	"proceed-mcp/state/mask"
)

func TestKnownSecrets(t *testing.T) {
	t.Parallel()
	var settings mask.Settings
	settings.AddFile(`# OLD_PASSWORD=marmalade
DB_USER=shop_admin
DB_PASSWORD=shop_admin
POSTGRES_PASSWORD=postgres
SMTP_PASS="qwzk mxnb plor tyvd" # of the mail account
VENDOR=Xk9mP2vL8qR4
BUCKET=a8f3k2j9x1b7c4d6
BASTION=i-0a1b2c3d4e5f67890
DATABASE_URL=postgres://app:p%40ssw0rd9@db/shop
A_TOKEN=git push origin
B_TOKEN=first;halt;last
C_TOKEN=qu"oted9X
PIN_SECRET=1234567`)
	settings.AddFile("the-only-line\n")
	settings.AddVariable("NODE_ENV", "production")
	settings.AddVariable("GITHUB_SHA", "9f3a1c7e2b8d4603a5c1e8f7b2d94a06c3e5f718")
	settings.AddVariable("LEGACY", "Zq8Xw2Lk7Vn4")
	for _, marked := range []string{
		`tool ‹marmalade› ‹the-only-line› "‹qwzk mxnb plor tyvd›" x‹Zq8Xw2Lk7Vn4›y`, `curl example.com/v2/‹Xk9mP2vL8qR4›/eth`,
		`tool ‹p@ssw0rd9› ‹p%40ssw0rd9›`, `tool ‹WGs5bVAydkw4cVI0›`, `{"a":"‹qu\"oted9X›"}`, `tool ‹Xk9mP2v›…`, `echo ‹first›;halt;last`,
		// These are no secrets.
		`psql -U shop_admin postgres`, `deploy production 9f3a1c7e2b8d4603a5c1e8f7b2d94a06c3e5f718 1234567`,
		`sync a8f3k2j9x1b7c4d6 i-0a1b2c3d4e5f67890`, `cat marmalade-recipes`,
		// These are what is being approved.
		`ls; git push origin`, `marmalade --now`, `sh -c 'marmalade'`, `rm -rf /srv/Xk9mP2vL8qR4`, `drop database marmalade`,
		`aws s3api delete-bucket --bucket Xk9mP2vL8qR4`, `Run: ls && Xk9mP2vL8qR4 now`, `Run: ./Xk9mP2vL8qR4`,
	} {
		text, want := unmark(marked)
		if got := (mask.Hints{Known: mask.Among(settings.Secrets(), text)}).Text(text); got != want {
			t.Errorf("%s\nshows as %s\n    want %s", text, got, want)
		}
	}
}
