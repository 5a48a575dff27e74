package workspace_test

import "testing"

func TestAToolIsJudgedBehindAPackageManager(t *testing.T) {
	f := newFixture(t)
	f.wantRisk("empties", `
		pnpm prisma db push --force-reset
		npm run prisma -- db push --force-reset
		yarn sequelize db:migrate:undo:all
		yarn typeorm schema:drop
		npm run typeorm -- schema:drop
		yarn knex migrate:rollback --all
		pnpm drizzle-kit push --force`)
	f.wantRisk("destroys", `yarn sls remove`)
	f.wantRisk("publishes", `
		pnpm semantic-release
		npm run release-it`)
	f.wantOffer("pnpm prisma", `pnpm prisma generate`)
	f.wantOffer("npm run typeorm", `npm run typeorm -- migration:show`)
	f.wantOffer("npm i", `
		npm i -D release-it
		npm i prisma knex`)
}

func TestEveryTaskOfARunIsRead(t *testing.T) {
	f := newFixture(t)
	f.wantRisk("deploys", `
		turbo run build deploy
		npx turbo build deploy --filter web
		nx run-many --target=deploy
		nx affected -t build deploy
		nx run-many --targets=build,deploy
		nox -s tests deploy`)
	f.wantRisk("publishes", `tox -e py312,publish`)
	f.wantOffer("turbo run build", `
		turbo run build lint
		turbo run build --filter deploy`)
	f.wantOffer("nx test", `nx test deploy`)
}

func TestUndoingMigrationsIsNotGrantedWithRunningThem(t *testing.T) {
	f := newFixture(t)
	f.wantRisk("empties", `
		flask --app shop db downgrade base
		sea-orm-cli migrate fresh
		bin/rails db:migrate VERSION=0
		goose postgres "dbname=app" reset
		goose -dir m postgres "dbname=app" down-to 0
		migrate -path m -database x down -all
		atlas schema clean
		python scripts/drop_tables.py`)
	f.wantOffer("flask db", `flask db upgrade`)
	f.wantOffer("flask db downgrade", `flask db downgrade`)
	f.wantOffer("go run ./cmd/migrate down", `go run ./cmd/migrate down 1`)
	f.wantOffer("bin/rails db:migrate", `bin/rails db:migrate VERSION=20240101`)
}

func TestDeployingAndRemovingUnderOtherNames(t *testing.T) {
	f := newFixture(t)
	f.wantRisk("deploys", `
		azd up
		zappa update production
		amplify push -y
		kamal redeploy
		heroku rollback
		skaffold run
		nomad job stop web
		docker service update --image web:2 web
		kubectl taint nodes a b=c:NoExecute`)
	f.wantRisk("destroys", `
		eb terminate prod
		azd down --purge
		kamal remove
		kops delete cluster a --yes
		helm del web
		flux uninstall
		pscale database delete shop
		kafka-topics.sh --delete --topic orders
		celery -A shop purge -f
		aws kms schedule-key-deletion --key-id a
		gsutil -m rsync -d -r dist gs://site
		gcloud storage rsync dist gs://site --delete-unmatched-destination-objects
		podman system reset -f`)
	f.wantRisk("publishes", `
		eas submit -p ios
		./gradlew uploadArchives`)
	// A folder is often named deploy.
	f.wantOffer("kubectl kustomize", `kubectl kustomize deploy`)
	f.wantOffer("helm template web deploy", `helm template web deploy`)
	f.wantOffer("terraform fmt", `terraform fmt deploy`)
}
