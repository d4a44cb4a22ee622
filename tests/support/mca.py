"""Asks llvm-mca about the instructions that heatlens printed."""

import json
import subprocess


def run_mca(table, rows, *flags):
    source = "\n".join(table["instructions"][row]["text"] for row in rows) + "\n"
    command = ["llvm-mca-22", f"-mtriple={table['triple']}", f"-mcpu={table['cpu']}", "--json"]
    done = subprocess.run([*command, *flags], input=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]
    return json.loads(done.stdout)


def differences(table, *flags):
    """Lists where the table and `llvm-mca -instruction-tables` are more than 0.01 apart."""
    rows = [at for at, row in enumerate(table["instructions"]) if row["modelled"]]
    report = run_mca(table, rows, "-instruction-tables", *flags)
    # llvm-mca writes a unit's number as a raw byte.
    names = [
        f"{name[:-1]}{ord(name[-1])}" if name[-2:-1] == "." and not name[-1].isdigit() else name
        for name in report["TargetInfo"]["Resources"]
    ]
    region = report["CodeRegions"][0]
    expected = [
        {"uops": i["NumMicroOpcodes"], "latency": i["Latency"], "rthroughput": i["RThroughput"]}
        for i in region["InstructionInfoView"]["InstructionList"]
    ]
    assert len(expected) == len(rows), f"{len(expected)} instructions for {len(rows)}"
    for use in region["ResourcePressureView"]["ResourcePressureInfo"]:
        if use["InstructionIndex"] < len(rows):
            expected[use["InstructionIndex"]][names[use["ResourceIndex"]]] = use["ResourceUsage"]
    found = []
    for at, theirs in zip(rows, expected):
        row = table["instructions"][at]
        ours = {key: row[key] for key in ("uops", "latency", "rthroughput")} | row["pressure"]
        if any(abs(ours.get(key, 0) - theirs.get(key, 0)) > 0.01 for key in ours | theirs):
            found.append((row["text"], ours, theirs))
    return found


def bounded_cycles(table, loop):
    """llvm-mca's figure, unless a bound is above it."""
    return max(cycles(table, loop), loop["portCycles"], loop["dispatchCycles"], loop["chainCycles"])


def cycles(table, loop):
    summary = run_mca(table, loop["instructions"], "-call-latency=1")["CodeRegions"][0]["SummaryView"]
    return summary["TotalCycles"] / summary["Iterations"]
