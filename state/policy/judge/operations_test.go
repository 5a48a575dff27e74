package judge_test

import (
	"testing"

	"proceed-mcp/wire/workspace/workspacetest"
)

func TestAToolIsJudgedBehindAPackageManager(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("empties", `
		pnpm prisma db push --force-reset
		npm run prisma -- db push --force-reset
		yarn sequelize db:migrate:undo:all
		yarn typeorm schema:drop
		npm run typeorm -- schema:drop
		yarn knex migrate:rollback --all
		pnpm drizzle-kit push --force`)
	f.WantRisk("destroys", `yarn sls remove`)
	f.WantRisk("publishes", `
		pnpm semantic-release
		npm run release-it`)
	f.WantOffer("pnpm prisma", `pnpm prisma generate`)
	f.WantOffer("npm run typeorm", `npm run typeorm -- migration:show`)
	f.WantOffer("npm i", `
		npm i -D release-it
		npm i prisma knex`)
}

func TestEveryTaskOfARunIsRead(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("deploys", `
		turbo run build deploy
		npx turbo build deploy --filter web
		nx run-many --target=deploy
		nx affected -t build deploy
		nx run-many --targets=build,deploy
		nox -s tests deploy`)
	f.WantRisk("publishes", `tox -e py312,publish`)
	f.WantOffer("turbo run build", `
		turbo run build lint
		turbo run build --filter deploy`)
	f.WantOffer("nx test", `nx test deploy`)
}

func TestUndoingMigrationsIsNotGrantedWithRunningThem(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("empties", `
		flask --app shop db downgrade base
		sea-orm-cli migrate fresh
		bin/rails db:migrate VERSION=0
		goose postgres "dbname=app" reset
		goose -dir m postgres "dbname=app" down-to 0
		migrate -path m -database x down -all
		atlas schema clean
		python scripts/drop_tables.py`)
	f.WantOffer("flask db", `flask db upgrade`)
	f.WantOffer("flask db downgrade", `flask db downgrade`)
	f.WantOffer("go run ./cmd/migrate down", `go run ./cmd/migrate down 1`)
	f.WantOffer("bin/rails db:migrate", `bin/rails db:migrate VERSION=20240101`)
}

func TestDeployingAndRemovingUnderOtherNames(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("deploys", `
		azd up
		zappa update production
		amplify push -y
		kamal redeploy
		heroku rollback
		skaffold run
		nomad job stop web
		docker service update --image web:2 web
		kubectl taint nodes a b=c:NoExecute`)
	f.WantRisk("destroys", `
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
	f.WantRisk("publishes", `
		eas submit -p ios
		./gradlew uploadArchives`)
	// A folder is often named deploy.
	f.WantOffer("kubectl kustomize", `kubectl kustomize deploy`)
	f.WantOffer("helm template web deploy", `helm template web deploy`)
	f.WantOffer("terraform fmt", `terraform fmt deploy`)
}

func TestDeletingAStoredResourceIsRiskyInAnyProgram(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("destroys", `
		influx bucket delete -n metrics
		rpk topic delete orders
		nats stream purge orders
		velero backup delete --all
		ceph osd pool delete data data
		kind delete cluster
		acmectl --region eu database delete shop
		oci compute instance terminate --instance-id a
		ibmcloud ks cluster rm --cluster a
		s5cmd rm s3://site/old
		minikube delete --all
		virsh undefine web --remove-all-storage
		kubeadm reset -f
		restic forget --keep-last 1 --prune
		mc rb --force minio/backups
		etcdctl del --prefix app/
		consul kv delete -recurse app/
		vault secrets disable secret/
		docker swarm leave --force`)
	f.WantOffer("sensitive", `jira issue delete SHOP-1`)
	f.WantOffer("exact", `
		consul kv delete app/flag
		influx bucket delete --help
		restic forget --keep-last 1 --dry-run
		iptables -L`)
	f.WantOffer("influx bucket", `influx bucket list`)
	f.WantOffer("oci compute instance list", `oci compute instance list`)
	f.WantOffer("yarn workspace server remove", `yarn workspace server remove lodash`)
}

func TestInterruptingOrWipingWhatRunsIsRisky(t *testing.T) {
	f := workspacetest.New(t)
	f.WantRisk("deploys", `
		aws ec2 stop-instances --instance-ids i-1
		aws rds reboot-db-instance --db-instance-identifier shop
		gcloud compute instances stop web
		az vm deallocate -n web -g shop
		fly scale count 0
		cf push shop
		cargo run --release --bin deploy`)
	f.WantRisk("empties", `
		drush sql:drop
		wp site empty --yes`)
	f.WantRisk("disks", `
		lvremove -f vg/data
		cryptsetup luksFormat disk.img
		sgdisk --zap-all disk.img
		iptables -F
		userdel -r bob`)
	f.WantOffer("cargo run", `cargo run --bin server`)
	f.WantOffer("cargo build", `cargo build --bin deploy`)
	f.WantOffer("fly scale show", `fly scale show`)
}
