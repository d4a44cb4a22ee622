#pragma once

#include <cstdint>

/// A profile past one of these is refused. docs/profiles.md lists them.
namespace heatlens::limits {

constexpr uint32_t inlineDepth = 1024;
constexpr uint32_t contextDepth = 4096;
constexpr uint32_t functions = 1 << 26;
constexpr uint32_t contexts = 1 << 28;
constexpr uint32_t nameBytes = 1 << 20;
/// Past these two nothing is refused: a name is shortened, and a recording's recursion is folded.
constexpr size_t demangledBytes = 64 << 10;
constexpr size_t recursiveContexts = 200'000;
/// Inlined instances in one top-level record.
constexpr uint32_t recordInstances = 1 << 22;
/// Sample lines, call targets and vtable counts in one top-level record.
constexpr uint32_t recordEntries = 1 << 25;
constexpr uint64_t textRecordBytes = 1 << 30;
constexpr uint64_t decompressedBytes = uint64_t(16) << 30;
/// For the sections that are held in memory: metadata and the symbol list.
constexpr uint64_t residentSectionBytes = uint64_t(2) << 30;
/// Of a pprof file, after decompression. It is held in memory.
constexpr uint64_t pprofBytes = 1 << 30;
constexpr uint64_t pprofPatternBytes = 8192;
/// How far a file of heaptrack may expand.
constexpr uint64_t heaptrackCompressionRatio = 100'000;
/// Of a perf.data: each table in its header, its events, and how far its zstd data may expand.
constexpr uint64_t perfHeaderBytes = 256 << 20;
constexpr uint32_t perfEvents = 1 << 16;
constexpr uint64_t perfCompressionRatio = 5000;
constexpr uint32_t sections = 1024;
constexpr uint32_t summaryEntries = 4096;

} // namespace heatlens::limits
