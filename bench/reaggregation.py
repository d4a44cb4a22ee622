"""Merging the cold contexts of cs-500.afdo, against llvm-profdata merge."""

from measure import HEATLENS, SCRATCH, WORKLOADS, empty_cache, median, report, run


def main() -> None:
    profile = WORKLOADS / "large/cs-500.afdo"
    command = [HEATLENS, "reaggregate", "--profile", profile, "--threshold", "200"]
    ours = median([*command, "--depth", "2", "-o", SCRATCH / "ours.afdo"], before=empty_cache)
    preview = median([*command, "--dry-run"])
    flags = [
        "--sample-merge-cold-context",
        "--sample-frame-depth-for-cold-context=2",
        "--profile-summary-cold-count=200",
    ]
    peer = run(
        [
            "llvm-profdata-22",
            "merge",
            "--sample",
            "--extbinary",
            *flags,
            profile,
            "-o",
            SCRATCH / "peer.afdo",
        ]
    )
    report("merging to depth 2, empty cache", ours.seconds, peer.seconds, "s", 1 / 10)
    report("previewing depths 1 to 8, indexed", preview.seconds, peer.seconds, "s", 1 / 50)
