package mask_test

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"proceed-mcp/state/mask"
)

const (
	madeUp  = "Made0Up1For2Tests3Only4abcdefghijkl"
	keyLine = "MIIEvQIBADANBgkq0Made1Up2For3Tests/Only+9w0BAQEFAASCBKcwggSjAgEA"
	begin   = "-----BEGIN RSA PRIVATE KEY-----"
	end     = "-----END RSA PRIVATE KEY-----"
)

// secrets has each secret between guillemets. KEY and LINE stand for a generated key and a line of a private key.
var secrets = []string{
	// Shapes that need no name.
	`OPENAI_API_KEY=sk-proj-‹KEY› ./run`, `"A=1\nsk-ant-‹KEY›\nB=2"`, `ghp_‹KEY›;reboot`, `id AKIA‹MADEUPMADEUPABCD›`,
	`git clone https://ghp_‹KEY›@example.com/a/b`, `TOKEN=123456789:‹KEY›`, `curl https://example.com/bot123456789:‹KEY›/getMe`,
	`jwt eyJ‹hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.KEY›.`, `["ghp_‹KEY›"]`,

	// Headers.
	`curl -H "Authorization: Bearer ‹made-up-key›" https://api.example.com/v1; echo X`,
	`curl --header='authorization: basic ‹dXNlcjpwYXNz==›' example.com`,
	`curl -H "Proxy-Authorization: ‹KEY›" example.com`, `{"header":"Authorization:\tBearer\t‹KEY›"}`,
	`curl -H "Authorization: SSWS ‹KEY›"`, `{"url":"x", "Authorization": "Bearer ‹abc123›"}`,
	`{"command":"curl -H \"Authorization: Bearer ‹made-up-key›\" x"}`,
	"GET / HTTP/1.1\nAuthorization: Token ‹made-up-key›\nHost: x", `call it with Authorization: Bearer ‹my-made-up-token-1›.`,
	`curl -H "Authorization: Bearer ‹KEY›$(reboot)"`, `curl -H 'Authorization: Bearer ‹ab/cd+e!f|g;h=›' x`,
	`curl -H 'X-API-Key: ‹9f8c1b7e44d24a0c›' x`, `curl -H "PRIVATE-TOKEN:‹a b&c›" x`, "X-Auth-Token: ‹9f8c1b7e44d24a0c›\r\n",
	`curl -H 'Cookie: sid=‹a1/b2%3D›; theme=‹dark›' x`, `Set-Cookie: sid=‹abc123›; Path=/; HttpOnly`, `curl -b 'sid=‹abc›' x`,
	`{"Cookie": "a=‹b1›; c=‹d2›", "x": 1}`, `req.Header.Set("Authorization", "Bearer ‹abc123›")`,
	`curl -H X-Api-Key:‹9f8c1b7e44d24a0c› x`, `http example.com 'X-Api-Key: ‹9f8c1b7e44d24a0c›'`,

	// Variables.
	`PGPASSWORD=‹Tr0ub4dor3xyz› psql`, `export DB_PASS=‹swordfish›; reboot`, `PASSWORD="‹correct horse battery›" ./run`,
	`PASSWORD='‹p@$$;w0rd|x&y›' ./run`, `$env:API_TOKEN = "‹abc def›"`, `$env:Password='‹pässwörd›'`, `set SECRET=‹пароль›`,
	`AWS_SECRET_ACCESS_KEY=‹wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY›`, `SECRET_KEY_BASE=‹0a1b2c3d4e5f›`, `STRIPE_KEY=‹KEY›`,
	`TOKEN=‹abc›$(reboot)`, `TOKEN=‹abc›$SUFFIX`, `TOKEN=‹abc›|sh`, `PASSWORD=‹pa$$w0rd›`, `DB_PASSWORD=‹x7$Kp›&‹9zQ!›`,
	`docker run -e 'DB_PASSWORD=‹a b;c›' app`, `docker run -e MYSQL_ROOT_PASSWORD=‹root› -p 3306:3306 mysql`,
	`bash -lc 'PASSWORD='\''‹two words›'\'' psql'`, `echo "API_KEY=‹abc123›" >> .env`, `printf 'A=1\nTOKEN=‹abc›\nB=2'`,
	"\uFEFFpassword: ‹swordfish›\r\n", `ENV DB_PASSWORD ‹swordfish›`, `ARG NPM_TOKEN=‹abc123›`, `setx API_KEY "‹abc123›"`,
	`${DB_PASSWORD:-‹hunter22›}`, `//registry.example.com/:_authToken=‹abc-123›`, "# Don't share\nPASSWORD='‹two words›'",
	`PASSWORD="‹x›; rm -rf /"`, `ssh host TOKEN="‹abc›;reboot"`,

	// Flags.
	`app --password=‹swordfish› --verbose`, `app --password ‹swordfish› deploy`, `app --api-key '‹a b›'`, `app -token ‹abc123›`,
	`curl --oauth2-bearer ‹KEY› example.com`, `API_BEARER=‹abc123› ./run`,
	`mysql -u root -p‹S3cretPw99› shop`, `mysqldump -p'‹a b›' shop`, `docker exec db mysql -uroot -p‹123456›`,
	`gh secret set STRIPE --body "‹swordfish›" -R a/b; gh pr comment --body thanks`, `gh secret set STRIPE -b ‹swordfish› && gh pr create -b fixes`,
	`az keyvault secret set --name db --value=‹swordfish›`, `gh secret set A --body "$(cat key)"; gh secret set B --body "$B"; gh secret set C -b ‹swordfish›`,
	`cargo login ‹KEY› && cargo publish`, `vault login ‹hvs.KEY›`, `dotnet nuget push a.nupkg -k ‹oy2abc› -s example.com; curl -k example.com`,
	`npm config set //example.com/:_authToken ‹0a1b2c3d-4e5f› && npm publish`,
	`sshpass -p ‹swordfish› ssh -p 22 host`, `docker login -u me -p ‹swordfish› example.com`, `redis-cli -a ‹swordfish› flushall`,
	`curl -u admin:‹S3cretPw99› x`, `curl --user "me@example.com:‹a b!›" x`, `curl -su admin:‹admin› x`, "curl x \\\n  -u a:‹b›",
	`["app", "--token", "‹abc123›"]`, "[\n \"mysql\",\n \"-p‹S3cret›\"\n]", `kubectl create secret generic db --from-literal=password=‹abc›`,
	`helm install --set db.password=‹abc›,db.user=app`, `aws configure set aws_secret_access_key ‹KEY›`,

	`mysql.exe -p‹S3cret›`, `"C:\Program Files\MySQL\mysql.exe" -p‹S3cret›`, `openssl rsa -passin pass:‹abc› -in a.pem`,
	`echo ‹abc› | docker login -u me --password-stdin`, `ConvertTo-SecureString "‹abc›" -AsPlainText`,
	`sed -i 's/^TOKEN=.*/TOKEN=‹abc123›/' .env`,

	// Passwords that only their place marks.
	`htpasswd -b .htpasswd admin ‹swordfish›`, `sudo htpasswd -cbB -C 10 /etc/nginx/users "$USER" '‹a b;c›' && nginx -s reload`,
	`docker run --rm --entrypoint htpasswd httpd:2 -Bbn admin ‹swordfish› > auth`, `htpasswd -nbBC 10 "" ‹swordfish› | tr -d :`,
	`mosquitto_passwd -c -b passwords sensor ‹123456›`, `rabbitmqctl add_user app ‹swordfish›; reboot`,
	`docker exec mq rabbitmqctl -n a@b change_password 'the app' "‹abc›"`, `mysqladmin -u root -p‹old› password '‹new one›'`,
	`mysqladmin password ‹swordfish›`, `mysqladmin password -p‹old› -u root`, `wpa_passphrase "Home 5G" ‹hunter22› >> wpa.conf`, `openssl passwd -6 -salt abcd1234 ‹hunter22›`,
	`net user ana ‹Passw0rd!› /add`, `echo 'root:‹root›' | chpasswd`, `RUN echo app:‹abc›|sudo chpasswd && reboot`,
	`echo -n "‹a b|c›" | passwd --stdin ana`, `echo -n ‹abc› | docker login --password-stdin`,

	// Markdown, in which agents write their messages and plans.
	"- **Password:** `‹Admin1234!›`", "**Database password**: ‹hunter22›\n", "- **API key**: ‹KEY›", "1. `API_TOKEN`: `‹KEY›`",
	"**`DB_PASSWORD`:** \"‹swordfish›\"", "- **`client_secret`**: `‹KEY›` (staging)",
	"**Password:** the one in `.env`", "- `token`: `string`, required", "**Secret:** `$SECRET`", "**Key:** `Ctrl+F12`", "**Token:** `reboot`",

	// Files.
	"environment:\n  DB_PASSWORD:\n    from_secret: db_password\n",
	`{"password": "‹12345678›"}`, `PASSWORD='‹$ecretPw1›'`, `{"password": "‹P@ss word; x1›"}`, `password: ‹my_secret_pw›`, `api_key: ‹abcd›`,
	`secret_key: ‹super.secret.value9›`, `DB_PASSWORD=‹#abc123›`, `DB_PASSWORD=‹ab›(‹Cd9›)`,
	`{"password": "‹correct-horse-77›", "user": "app"}`, `{"clientSecret":"‹a\"b\\c›"}`, `{"Db:Password": "‹abc›"}`,
	`{\"password\":\"‹abc›\"}`, `{"content": "A=1\nTOKEN=\"‹abc›\"\nB`, `curl -d '{"api_key":"‹abc›"}' x`,
	"db:\n  password: ‹swordfish›\n  user: app", `  POSTGRES_PASSWORD: ‹postgres› # local`, `- token: ‹abc123def›`, `password: ‹p@ss/w0rd!›`,
	`{user: app, password: ‹hunter2›}`, "- name: DB_PASSWORD\n  value: ‹swordfish›", `{"name": "API_TOKEN", "value": "‹abc›"}`,
	"token: |\n  ‹KEY›\n", "[db]\npassword = ‹swordfish›\n", `api_key = "‹abc›"`, `password = """‹abc›"""`, `spring.datasource.password=‹abc›`,
	"-DB_PASSWORD=‹old›\n+DB_PASSWORD=‹new›", "-  password: ‹hunter2›\n+  password: ‹hunter3›", "-password: ‹swordfish›",
	`<password>‹abc›</password>`, `machine example.com login me password ‹swordfish›`, `Server=db;User Id=sa;Password=‹Abc!123›;Encrypt=true`,
	`CREATE USER app WITH PASSWORD '‹abc›';`, `ALTER USER app IDENTIFIED BY '‹abc›';`,

	// Source code.
	`password := "‹abc›"`, `const apiKey = '‹abc›';`, `connect(user="app", password="‹abc›")`, `token: str = "‹abc›"`,
	`var token string = "‹abc›"`, `os.environ["API_KEY"] = "‹abc›"`, `os.Setenv("API_TOKEN", "‹abc›")`, `'password' => '‹abc›',`,
	"secret := `‹S3cretPw99›`", `SECRET_KEY = b'‹abc›'`, `if password == "‹hunter22›" {`,

	// URLs.
	`psql postgres://app:‹hunter%402›@db.example.com/prod`, `redis://:‹pw›@localhost`, `psql postgres://app:‹p@ss/w#r$d!›@db/prod`,
	`psql 'postgres://app:‹a;b&c(d)›@db/prod'`, `DATABASE_URL=mysql://app:‹p›&‹ss›@db/prod`, `app:‹abc›@tcp(db:3306)/shop`,
	`curl 'https://example.com/?user=me&access_token=‹abc›&page=2'`, `https://example.com/f?sv=1&sig=‹KEY›`, `TOKEN=https://a:‹b›@example.com`,
	`https://hooks.slack.com/services/T0000/B0000/‹KEY›`, `https://discord.com/api/webhooks/123456789012345678/‹KEY›?wait=true`,
	`https://x.webhook.office.com/webhookb2/a-1@b-2/IncomingWebhook/‹KEY›/‹KEY›`,

	// Values that stand beside a secret's name.
	`{"element":"Password field","ref":"e12","text":"‹swordfish›"}`, `{"text":"‹swordfish›","element":"the password input"}`,
	`{"fields":[{"name":"User","value":"ana"},{"name":"Password","type":"textbox","value":"‹two words›"}]}`,
	`define('DB_PASSWORD','‹swordfish›');`, `process.env.JWT_SECRET || '‹swordfish›'`, `os.getenv("API_TOKEN", "‹abc›")`,
	`page.fill('#password', '‹swordfish›')`, `requests.get(url, auth=("admin","‹hunter22›"))`, `smtp.login("user2026", "‹hunter22›")`,
	`ROOT_PASSWORD=‹83920174›`, "The password is `‹swordfish›`.", `I set the admin password to ‹Winter2026!› for now`,
	"| User | Password |\n|---|---|\n| ana | ‹swordfish› |\n| raj | `‹hunter22›` |", "| Password | ‹swordfish› |",
	"email,password\nana@example.com,‹swordfish›", `PASSWORD=‹Xk9mP2vL8q› ./run; echo ‹Xk9mP2vL8q›`,

	`page.getByLabel('Password').fill('‹swordfish›')`, `user.set_password('‹swordfish›')`, `#define WIFI_PASSWORD "‹swordfish›"`,
	`let api_key = String::from("‹abc›");`, `jwt.sign(claims, '‹supersecret›')`, `Log in with admin / ‹Adm1n2027!›`, `{"pin":"‹4829›"}`,
	`cqlsh -u ana -p ‹hunter22›`, `smbclient -U ana%‹hunter22›`, `sqlplus scott/‹tiger›@db`,

	`smtp.login("ana", "‹abcd efgh ijkl›")`, `SET PASSWORD FOR 'app'@'%' = '‹swordfish›'`, `redis-cli -h cache AUTH ‹Hunter22›`,
	`jwt.sign({ id: 1 }, '‹supersecret›', options)`, `pulumi config set --secret dbPassword ‹swordfish›`,

	`{ user: 'ana', pass: '‹swordfish›' }`, `new Sequelize('shop', 'root', '‹swordfish›', {})`, `masterauth ‹hunter22›`,
	`IDENTIFIED WITH mysql_native_password BY '‹abc›'`, `psk="‹swordfish›"`, `new wifi pw: ‹Hunter22›`, `snmpwalk -l authPriv -A ‹Hunter22› host`,

	`keytool -importkeystore -srcstorepass ‹swordfish› -deststorepass ‹abc›`, `<password>‹Dune›&amp;‹Sparrow3›</password>`,
	`const SIGNING_KEY: &[u8] = b"‹a-b-c›";`, `password: str | None = "‹abc›"`, `TOTP seed: ‹JBSWY3DPEHPK3PXQ›`,
	"variable \"db_password\" {\n  type = string\n  default = \"‹swordfish›\"\n}", "and password `‹Teal-Otter-73›`.",
	`{"card":{"number":"‹424242424242›4242","cvc":"‹123›"}}`, `The PIN is ‹4829›.`, `SIM_PIN=‹4829›`,
	"Mnemonic:" + strings.Repeat(" ‹ripple› ‹canyon›", 6),

	`static char password[] = "‹abc›";`, `Dim password As String = "‹abc›"`, `db_password <- "‹abc›"`,
	`{:user "ana" :password "‹abc›"}`, `<string name="api_secret">‹abc›</string>`,
	"<key>APIToken</key>\n<string>‹abc›</string>", `new NetworkCredential("svc", "‹swordfish›")`,
	`mysqli_connect("db", "shop", "‹hunter22›", "shop")`, `cypher-shell -u neo4j -p ‹swordfish›`,
	`{"element":"One-time code","text":"‹482913›"}`,
	`signtool sign /p ‹Signet55ring› app.exe`, `Password set to: ‹swordfish›`, `use ana / ‹Passw0rd!›`,

	"Log in as `ops` with `‹Burrow8deep›`.", "I set `REDIS_PASSWORD` to `‹swordfish›`.",

	// Other languages.
	`{"name":"Passwort","value":"‹swordfish›"}`, `contraseña: ‹Naranja77sol›`, `Le mot de passe est ‹Orange77sol›.`,
	`数据库密码是‹hunter22›，请保存`, `Пароль: ‹hunter22›`,

	// Arguments that can hardly be anything else.
	`process.env.DB_PASSWORD ?? '‹swordfish›'`, `set :db_password, '‹swordfish›'`, `{"key":"ALGOLIA_ADMIN_KEY","value":"‹KEY›"}`,
	`pnpm publish --otp ‹482913›`, `password: ${DB_PASSWORD:‹swordfish›}`, `log in as "ana" with password "‹swordfish›"`,
	`hash('‹Sup3rAdmin!›', 10)`,
	`new PDO(dsn, 'shop', '‹r00tPhp!x›')`, `influx write --org acme -t ‹kR7vXq2LmN9pWz4TbY0cHs8D›`,

	// What goes into a secret file or store.
	`aws ssm put-parameter --name /shop/db --type SecureString --value ‹swordfish›`, `echo ‹swordfish› | vercel env add DB_PASSWORD production`,
	`kubectl create secret generic db -n prod --from-literal=key=‹swordfish›`, `vault kv put secret/shop a=‹abc› b="‹d e›"`,
	`printf '%s' ‹abc› | gcloud secrets create db --labels env=prod --data-file=-`, `wrangler secret put DB <<< ‹abc›`,
	`echo 'db:5432:shop:app:‹abc›' >> ~/.pgpass`, `echo ‹abcdef› > config/master.key`, `{ echo A=‹b›; echo C=‹d›; } | sudo tee -a .env`,
	"cat > .env <<EOF\nSMTP=‹qwzk mxnb plor tyvd›\nB=$(cat key)\nEOF\nmake", `Set-Content -Path .env -Value "A=‹b›"`,
	"kubectl apply -f - <<EOF\ndata:\n  a: ‹YWJj›\nkind: Secret\n---\nkind: ConfigMap\ndata:\n  b: c\nEOF",

	// Private keys.
	begin + "\n‹LINE›\n‹LINE›\n‹Ab3d==›\n" + end + "\nreboot",
	"+" + begin + "\n+‹LINE›\n+" + end, "-" + begin + "\n-‹LINE›\n-" + end,
	`KEY="` + begin + `\n‹LINE›\n` + end + `\n"`, `{"private_key": "` + begin + `\n‹LINE›\n` + end + `\n"}`,
	begin + "\r\nProc-Type: 4,ENCRYPTED\r\nDEK-Info: AES-128-CBC,00FF\r\n\r\n‹LINE›\r\n" + end,
	`"` + begin + `\n" +` + "\n\t" + `"‹LINE›\n" +`, begin + " ‹LINE› ‹LINE› " + end,
	begin + "\n‹LINE›\nreboot\nrm -rf Backups2026ProductionA1\n/usr/local/bin/destroyEverything\n" + end,
}

// inSight is text of which nothing may be masked.
var inSight = []string{
	// Commands, paths and operators.
	`X=Authorization: reboot`, `X=Authorization: DropTheProductionDatabase2`, "echo Authorization: Bearer\nshutdown1",
	"rm -rf \\\nAuthorization: Bearer production", `rm -rf Authorization: Bearer backups2026`,
	`ssh db rm -rf "Authorization: Bearer production"`, `curl -H "Authorization: Bearer $(cat key)"`,
	`curl -H "Authorization: Bearer ${TOKEN}"`, "curl -H \"Authorization: `reboot`\"", `curl -H "Authorization: Bearer $TOKEN"`,
	`curl -H "Authorization: AWS4-HMAC-SHA256 Credential=x"`, `Authorization: Bearer --no-preserve-root`,
	`Authorization: Bearer /etc/passwd1`, `Authorization: Bearer backups2026/db`, `Authorization: rm -rf /`,
	`rm -rf /srv/sk-` + madeUp, `rm -rf sk-` + madeUp + `/data`, `del C:\keys\sk-` + madeUp, `curl sk-` + madeUp + `.example.com`,
	`rm -rf sk-learn-experiments-2026-final`, `task-` + madeUp, `sk-` + strings.Repeat(madeUp, 8),
	`open http://example.com:8080/a@b`, `curl http://a:$(reboot)@example.com`, `git show 1234567:some-file-with-a-rather-long-name`,
	`TOKEN=reboot; $TOKEN`, `SECRET='shutdown now' && eval "$SECRET"`, `curl https://example.com:443#@example.org`,
	`PASSWORD= reboot`, `X=password: python3 evil.py`, `TOKEN=$(cat key)`, "TOKEN=`reboot`", `echo "TOKEN='$(reboot)'"`, `TOKEN="rm -rf /"`,
	`echo "password="; reboot; echo "x"`, `echo 'password=';reboot;echo ''`, "echo 'a\npassword=';reboot;'\n'",
	`echo "$(echo "password=";reboot;"")"`, `echo \"token=\"; reboot; echo \"`, `echo a't password=' reboot ''`,
	`mysql -p shop`, `psql --password shop`, `pg_dump --no-password shop`, `mkdir -p backups`, `ssh -p 22 host`, `find /var/lib/mysql -print`,
	`docker run -u 1000:1000 app`, `docker run --name mysql -p3306:3306 mysql`, `docker login --password-stdin example.com`,
	`mysql shop; mkdir -pv x`, `kubectl delete secret db-2026`, `rm /data/token=abc/x`, `GIT_ASKPASS=evil git push`, `date -u +%H:%M`,
	`vault login -method=oidc`, `vault login username=madeup2026madeup`, `cargo login --registry own`, `cargo login;reboot`, `cargo login $(cat key1234567890ab)`,
	`docker pull example/token:latest`, `git log --grep=token: main`, `docker build --secret id=npm,src=.npmrc .`,
	`htpasswd -c users admin extra`, `htpasswd -bD users admin; reboot`, `htpasswd -b users admin $(reboot)`, `htpasswd -b $(ls) users admin`,
	`htpasswd -b users admin "$PASSWORD"`, "htpasswd -b users admin\nreboot", `rabbitmqctl add_user app | reboot`, `./manage add_user ana admin`,
	`rabbitmqctl delete_user app now`, `mysqladmin -u root drop password shop`, `mysql -u password shop`, `net user ana /expires:2027`,
	`net user growth slowed`, `wpa_passphrase reads a passphrase`, `openssl passwd -in secrets2026`, `echo root:root | cat`, `echo a:b || chpasswd`,
	`mysqladmin -u password drop shop`, `rm -rf mysqladmin password backups`, `sudo rm -rf -- htpasswd -b a b backups`,

	// Values that are not secrets.
	`TOKEN=$OTHER`, `TOKEN="${OTHER}"`, `token: ${{ secrets.TOKEN }}`, `password: "{{ vault_password }}"`, `set TOKEN=%OTHER%`,
	`TOKEN=<your-token>`, `PASSWORD=********`, `TOKEN_FILE=/run/secrets/token`, `GOOGLE_APPLICATION_CREDENTIALS=key.json`,
	`--secret=./a`, `SECRET=secrets/prod`, `TOKEN=C:\keys\a`, `max_tokens: 4096`, `TOKEN=4096`, `use_token=true`, `"password": null`,
	`id-token: write`, `"cookie": "^0.7.1"`, `secretName: db-2026`, `TOKEN_URL=https://example.com/a1`, `postgres://app:${PASSWORD}@db`,
	`postgres://%s:%s@db`, `curl -u "$USER:$PASSWORD" x`, `mysql -p$MYSQL_PWD`,

	// The names of secrets, and words beside one.
	`gcloud secrets versions destroy 1 --secret=stripe-live`, `{"token":"USDC"}`, `{"password":"Password"}`, `existingSecret: db-auth`,
	`{"pageToken":"` + madeUp + `"}`, `["username", "password", "email"]`, `kubectl create configmap a --from-literal=mode=fast`,
	`git commit -m "Fix token refresh (a1b2c3d4e5)"`, `hash(password, "pbkdf2_sha256")`, `{"action":"reset_password","user_id":"Xk9mP2vL8q"}`,
	`solana transfer -k id.json 7EcDhSYGxXyscszYEp35KHN8vvw3svAuLKTzXwCFLtV 1`, `stripe refunds create -c ch_3MtwBwLkdIwHu7ix28a3tqPa`,
	`mysql -u root -p shop2027`, `ef migrations add AddApiKeys2 --project Shop.Auth`, `reset_password_within = 6.hours`,
	`{"apiKey":"Clave de API"}`, `{"selector":"button#show-password","text":"Show"}`, `${PASSWORD:-halt} now`,
	`cp -p a.key Build2027Q1/`, `gpg --recv-keys 3B4FE6ACC0B21F32`, `KEY_PASSWORD = "pref_password"`, `bypass=always1`,
	"Password string `json:\"password\"`", `journalctl -u nginx -p warning`, `render_pass = "shadow"`,
	`aws iam delete-access-key --access-key-id AKIAMADEUPMADEUPABCD`, `<a id="password">Forgot</a>`,
	`The login page shows the password rules.`, `'password' => 'required|min:12'`, "a password and `HasherV2`",
	`{"card":"4242424242424241"}`, `<password>;reboot;</password>`,
	`read("Sheet1!A2")`, `requireAuth(render("layoutV2"))`, `{"file_key":"` + madeUp + `"}`,
	`API_KEY=your-api-key-here`, `aws s3api get-object --key 2027/01/a8F3k2J9x1.gz`, `register("ana", "OAuth2Client")`,
	`echo A=b > .env.example`, `echo "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5" >> ~/.ssh/authorized_keys`, "bash > .env <<EOF\nhalt\nEOF",
	": '\ncat > .env <<E\n'\nhalt\nE", "*** Add File: .env\n halt", `echo 'A=b; rm -rf ~' >> .env`,

	// Code and prose.
	`token := next()`, `token = next_token`, `password: string`, `password: SecretStr`, `  token: Token;`, `password = os.Getenv("X")`,
	`connect(password=password, token=self.token)`, `self.password = pw`, `    secret = other`, `Password: cfg.Password,`,
	`apiKey: process.env.API_KEY`, `token=tokens[0]`, `the token is missing`, `Use --token to sign in.`, `Password: enter it twice`,
	`"password": "Enter your password"`, `credentials: "same-origin"`, `if token == "while" {`, `const tokenEnv = "APP_TOKEN"`,
	`errExpiredToken = "expired_token"`, `Token: "#cccccc",`, `createToken('NUMERIC2', x)`, `TOKEN=xoxb-...`, `secret = base64Prefix + rest`,
	`private_key: ed25519.Ed25519PrivateKey,`, `name_token = r'[^\W\d]\w*'`, `the --password options`,
	`prompt("Password: ", "again")`, `key: "value"`, `Field{Name: "progressToken", Value: token},`, `strings.HasPrefix(s, "` + begin + `") && ParsePKCS8PrivateKey(s)`,
}

// unmark returns a marked text as it is written, and as it must be shown.
func unmark(marked string) (text, shown string) {
	marked = strings.NewReplacer("KEY›", madeUp+"›", "LINE›", keyLine+"›").Replace(marked)
	marked = strings.ReplaceAll(marked, "EXAMPLE"+madeUp, "EXAMPLEKEY")
	for {
		before, rest, found := strings.Cut(marked, "‹")
		if text, shown = text+before, shown+before; !found {
			return text, shown
		}
		var secret string
		secret, marked, _ = strings.Cut(rest, "›")
		text, shown = text+secret, shown+mask.Sign
	}
}

func asJSON(t *testing.T, text string) string {
	t.Helper()
	encoded, err := json.Marshal(map[string]string{"input": text})
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

// wantShown checks a text as it is, and as the string of a JSON object, which is how a tool's arguments arrive.
func wantShown(t *testing.T, text, want string) {
	t.Helper()
	for range 2 {
		if got := mask.Text(text); got != want {
			t.Errorf("%s\nshows as %s\n    want %s", text, got, want)
			return
		}
		if again := mask.Text(want); again != want {
			t.Errorf("%s\nmasked again is %s", want, again)
		}
		stored, _ := mask.Hide(text)
		if _, more := mask.Hide(stored); more > 0 {
			t.Errorf("%s\nhidden again loses %d characters", want, more)
		}
		text, want = asJSON(t, text), asJSON(t, want)
	}
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	for _, marked := range secrets {
		text, shown := unmark(marked)
		wantShown(t, text, shown)
	}
}

func TestNoMaskHidesAnAct(t *testing.T) {
	t.Parallel()
	for _, text := range inSight {
		wantShown(t, text, text)
	}
	wantShown(t, `curl http://a:b;reboot;@example.com`, `curl http://a:▒▒▒▒;reboot;@example.com`)
}

func TestHideCountsCharactersAndRefusesAnImitation(t *testing.T) {
	t.Parallel()
	stored, characters := mask.Hide("rm " + mask.Mark + " PASSWORD=пароль")
	if want := "rm \uFFFD PASSWORD=" + mask.Mark; stored != want || characters != 6 {
		t.Errorf("got %q and %d characters, want %q and 6", stored, characters, want)
	}
}
