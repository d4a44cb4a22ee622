"""The compilers and versions of perf that scripts/test installs."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLCHAINS = Path(os.environ.get("HEATLENS_TOOLCHAINS", CACHE / "heatlens-dev"))
NEWER_PERF = TOOLCHAINS / "perf-6.12/bin/perf"
NEWER_GCC = TOOLCHAINS / "gcc-16/bin/gcc"
NEWER_GXX = TOOLCHAINS / "gcc-16/bin/g++"
PERFS = {"6.1": Path("/usr/bin/perf"), "6.12": NEWER_PERF}
# Debian's, and not one that rustup put first on PATH.
RUSTC = Path("/usr/bin/rustc")
