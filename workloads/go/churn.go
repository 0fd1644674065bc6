// Churn builds small trees while a table of them stays alive. ../README.md lists its arguments.
package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
)

type node struct {
	left, right *node
	payload     [48]byte
}

const treesPerMiB = 130 // 127 nodes of 64 bytes

var options = map[string]int{"trees": 20000, "live": 8, "replace": 100, "threads": 1}

func due(name string, i int) bool {
	return options[name] > 0 && i%options[name] == 0
}

func tree(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{left: tree(depth - 1), right: tree(depth - 1)}
}

func allocate(goesOn func(int) bool) {
	table := make([]*node, options["live"]*treesPerMiB/options["threads"]+1)
	var leaked []*node
	for i := range table {
		table[i] = tree(6)
	}
	for i := 1; goesOn(i); i++ {
		built := tree(6)
		if due("replace", i) {
			table[i/options["replace"]%len(table)] = built
		}
		if due("leak", i) {
			leaked = append(leaked, built)
		}
		if due("force", i) {
			runtime.GC()
		}
		if due("chatter", i) {
			fmt.Fprintf(os.Stderr, "level=info request=%d took=%d ms\n", i, i%90)
		}
		if due("rest", i) {
			time.Sleep(time.Millisecond)
		}
	}
	runtime.KeepAlive(table)
	runtime.KeepAlive(leaked)
}

func writeCounters() error {
	// This waits for a cycle that is under way, and lets no other begin.
	debug.SetMemoryLimit(math.MaxInt64)
	debug.SetGCPercent(-1)
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	counters := fmt.Sprintf("version=%s NumGC=%d NumForcedGC=%d PauseTotalNs=%d GCCPUFraction=%.4f\n",
		runtime.Version(), stats.NumGC, stats.NumForcedGC, stats.PauseTotalNs, stats.GCCPUFraction)
	return os.WriteFile("counters.txt", []byte(counters), 0o644)
}

func main() {
	for _, argument := range os.Args[1:] {
		name, value, _ := strings.Cut(argument, "=")
		number, err := strconv.Atoi(value)
		if err != nil {
			panic(err)
		}
		options[name] = number
	}
	goesOn := func(i int) bool { return i <= options["trees"] }
	if options["seconds"] > 0 {
		end := time.Now().Add(time.Duration(options["seconds"]) * time.Second)
		goesOn = func(int) bool { return time.Now().Before(end) }
	}
	var running sync.WaitGroup
	for i := 0; i < options["threads"]; i++ {
		running.Add(1)
		go func() { defer running.Done(); allocate(goesOn) }()
	}
	running.Wait()
	if err := writeCounters(); err != nil {
		panic(err)
	}
	fmt.Println("done")
	os.Exit(options["exit"])
}
