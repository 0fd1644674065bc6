//! Records USDT probes through eBPF, without bpftrace or libbpf.
