#include "indexer/support/memory_limit.h"

#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

using namespace heatlens;

TEST_CASE("the memory limit is the lowest of a cgroup and those above it") {
  const Scratch scratch;
  scratch.write("slice/memory.max", "2000\n");
  scratch.write("slice/job/memory.max", "max\n");
  scratch.write("memory/memory.limit_in_bytes", "1000\n");
  CHECK(cgroupMemoryLimit("0::/slice/job\n", scratch.root()) == 2000);
  CHECK(cgroupMemoryLimit("0::/other\n", scratch.root()) == UINT64_MAX);
  // A container sees its own group as the root, under the host's name for it.
  CHECK(cgroupMemoryLimit("5:cpu:/a\n4:memory:/docker/1f\n", scratch.root()) == 1000);
}
