package gate_test

func remoteServers(url, policy string) string {
	return `{"servers":[{"server_label":"tracker","server_url":"` + url + `","project_connection_id":"work","require_approval":` + policy + `}],
		"connections":{"work":{"headers":{"Authorization":"Bearer ${TRACKER_TOKEN}"}}}}`
}
