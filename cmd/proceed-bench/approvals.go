package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"proceed-mcp/cmd/internal/rig"
)

func (b *bench) start() {
	servers := b.servers()
	times, memory := make([]samples, len(servers)), make([]samples, len(servers))
	listBytes := make([]int, len(servers))
	for range b.count(100) {
		for i, s := range servers {
			var adapter *session
			times[i].add(timed(func() { adapter, listBytes[i] = listTools(s) }))
			memory[i] = append(memory[i], mebibytes(adapter.Process, "VmRSS"))
			adapter.Kill()
		}
	}
	b.compare(servers, times, "spawn to tools/list", "ms")
	b.compare(servers, memory, "adapter RSS", "MiB")
	report("tools/list", "%d bytes", listBytes[0])
}

func listTools(s server) (adapter *session, size int) {
	adapter = open(s.Rig, s.command())
	adapter.send("tools/list", "{}")
	return adapter, len(adapter.expect("request_approval"))
}

// roundTrips takes turns between the servers, and calls between after each turn.
func (b *bench) roundTrips(servers []server, between func()) (times []samples, processes []*rig.Process) {
	var askers []asker
	times = make([]samples, len(servers))
	for _, s := range servers {
		tapAtOnce(s.Rig, "Approve")
		caller, process := s.start()
		askers, processes = append(askers, caller), append(processes, process)
	}
	// The first ones let a just-in-time compiler do its work.
	warmUp := b.count(300)
	for n := range warmUp + b.count(2000) {
		for i, s := range servers {
			took := timed(func() {
				askers[i].ask()
				askers[i].expectApproval()
			})
			if n >= warmUp {
				times[i].add(took)
			}
			b.settle(s.Rig, n+1)
		}
		between()
	}
	return times, processes
}

func (b *bench) roundTrip() {
	servers := b.allServers()
	file := must(os.Create(filepath.Join(servers[0].Dir, "sync-probe")))
	defer file.Close()
	var syncs samples
	times, processes := b.roundTrips(servers, func() {
		must(file.Write(make([]byte, 600)))
		syncs.add(timed(func() { check(file.Sync()) }))
	})
	b.compare(servers, times, "round trip", "ms")
	syncs.print("one sync of an append", "ms")
	for _, i := range []int{0, len(servers) - 2} {
		net := times[i].median() - 2*syncs.median()
		report("round trip less two syncs, "+servers[i].name, "median %9.3f ms", net)
		if b.Baseline != "" {
			report("  baseline / that", "%.2f", times[1].median()/net)
		}
	}
	for i, s := range servers[:len(servers)-2] {
		report("adapter RSS afterwards, "+s.name, "%.1f MiB", mebibytes(processes[i], "VmRSS"))
	}
}

func (b *bench) throughput() {
	const atOnce, rounds = 64, 7
	servers, each := b.allServers(), max(b.count(3000), atOnce)
	var askers []asker
	var processes []*rig.Process
	for _, s := range servers {
		tapAtOnce(s.Rig, "Approve")
		caller, process := s.start()
		askers, processes = append(askers, caller), append(processes, process)
	}
	rates, harness := make([]samples, len(servers)), make([]time.Duration, len(servers))
	for round := range 1 + rounds {
		for i, s := range servers {
			harness[i] -= cpuTime(os.Getpid())
			// Up to the last card's edit, so that work which is put off still counts.
			took := timed(func() {
				for n := range each + atOnce {
					if n >= atOnce {
						askers[i].expectApproval()
					}
					if n < each {
						askers[i].ask()
					}
				}
				b.settle(s.Rig, (round+1)*each)
			})
			harness[i] += cpuTime(os.Getpid())
			if round > 0 {
				rates[i] = append(rates[i], float64(each)/took.Seconds())
			}
		}
	}
	for i, s := range servers {
		report(
			"approvals a second, 64 at a time, "+s.name,
			"median %.0f   lowest %.0f   n=%d",
			rates[i].median(),
			rates[i].quantile(0),
			rounds,
		)
		perApproval := func(d time.Duration) int64 { return d.Microseconds() / int64((1+rounds)*each) }
		shares := fmt.Sprintf("fake and client %d µs", perApproval(harness[i]))
		if s.api == nil {
			shares += fmt.Sprintf(", MCP server %d µs", perApproval(cpuTime(processes[i].Cmd.Process.Pid)))
		}
		if broker := s.Broker(); broker != nil {
			shares += fmt.Sprintf(", broker %d µs", perApproval(cpuTime(broker.Cmd.Process.Pid)))
		}
		report("  CPU for one", "%s", shares)
	}
	if b.Baseline != "" {
		report("approvals a second, through mcp / baseline", "%.2f", rates[0].median()/rates[1].median())
		report("approvals a second, HTTP API / baseline", "%.2f", rates[2].median()/rates[1].median())
	}
}

func (b *bench) idle() {
	broker := b.paired().Broker()
	time.Sleep(time.Second) // for the last seal
	window, before := time.Duration(b.count(60))*time.Second, cpuTime(broker.Cmd.Process.Pid)
	time.Sleep(window)
	report(
		"idle broker, over "+window.String(),
		"%.4f%% of a core, %.1f MiB",
		100*float64(cpuTime(broker.Cmd.Process.Pid)-before)/float64(window),
		mebibytes(broker, "VmRSS"),
	)
}
