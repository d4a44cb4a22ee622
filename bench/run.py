"""Runs the benchmarks that are named, or all."""

import importlib
import sys

from measure import empty_cache

BENCHMARKS = ["hover", "indexing", "reaggregation", "ports", "evictions", "recording"]
BENCHMARKS += ["scheduling", "verdicts", "pgo", "loops", "tuning", "merging", "recorder", "soak"]
BENCHMARKS += ["many_files", "waits", "causes", "fields", "allocations", "trying"]

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {unknown.pop()}. There are: {', '.join(BENCHMARKS)}")
for name in sys.argv[1:] or BENCHMARKS:
    benchmark = importlib.import_module(name)
    print(f"{name}: {benchmark.__doc__}", flush=True)
    empty_cache()
    benchmark.main()
empty_cache()
