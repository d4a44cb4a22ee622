#include "indexer/formats/foreign_formats.h"

#include <llvm/ADT/STLExtras.h>

namespace heatlens {
namespace {

using namespace std::string_view_literals;

struct Format {
  /// Any one of them is enough.
  std::vector<std::string_view> starts;
  std::vector<std::string_view> parts;
  const char *advice;
};

const std::vector<Format> &formats() {
  static const std::vector<Format> known = {
      {{"\x81rforpl", "\x81Rforpl", "\xfflprofi", "# IR level Instrumentation", ":ir", ":IR",
        ":csir", ":fe"},
       {"\n# Func Hash:"},
       "this is an instrumentation profile (-fprofile-generate), not a sample profile; view it "
       "with llvm-cov, or make a sample profile with perf and llvm-profgen"},
      {{"\x81rforpm"}, {}, "this is a MemProf heap profile; view it with llvm-profdata"},
      {{"adcg", "gcda", "oncg", "gcno"},
       {},
       "this is gcov data (--coverage or -fprofile-generate), or an AutoFDO profile of a version "
       "after 3; view it with gcov, or make a sample profile with create_gcov"},
      {{"\0\0\0\0\0\0\0\0\3\0\0\0"sv},
       {},
       "this is in the old format of gperftools; convert it with 'pprof -proto PROGRAM FILE'"},
      {{"heap_v2/"},
       {},
       "this is a jemalloc heap profile; convert it with 'jeprof --collapsed PROGRAM FILE'"},
      {{"heap profile:", "--- heap", "--- contention", "--- threadz", "--- symbol"},
       {},
       "this is a heap profile or a contention profile in the old text of gperftools or Go; "
       "convert it with 'pprof -proto PROGRAM FILE'"},
      {{"desc: "}, {}, "this is the output of Valgrind's Massif; view it with ms_print"},
      {{"gmon"}, {}, "this is gprof data (-pg); view it with gprof, or use 'heatlens record'"},
      {{"PERFFILE", "2ELIFREP"},
       {},
       "this is a perf recording of a big-endian machine, or of a perf older than 3.4; save it as "
       "text with 'perf script --show-mmap-events'"},
      {{"SIMPLEPERF"}, {}, "this is a report of simpleperf; open its perf.data instead"},
      {{"FLR\0"sv}, {}, "this is a Java Flight Recorder file; convert it to folded stacks"},
      {{"TN:", "SF:"},
       {},
       "this is LCOV coverage data, not a sample profile; view it with genhtml"},
      {{"boltedcollection", "no_lbr"}, {}, "this is a BOLT profile; open the perf.data instead"},
      {{},
       {"speedscope.app/file-format"},
       "this is a speedscope file; open the recording that it was made from"},
      {{},
       {"\"traceEvents\""},
       "this is a Chrome trace, not a sample profile; view it with Perfetto"},
      {{},
       {"\"callFrame\"", "\"preprocessedProfileVersion\""},
       "this is a profile of V8 or of the Firefox Profiler; convert it to pprof or folded stacks"},
      {{},
       {"\n# Overhead ", "\n# Children "},
       "this is the output of 'perf report'; open the perf.data instead"},
      {{"\x1f\x8b", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "BZh9", "PK\3\4"},
       {},
       "this is a compressed file; unpack it first"},
      {{"version https://git-lfs"},
       {},
       "this is a Git LFS pointer; fetch the profile with 'git lfs pull'"},
      {{"\x7f\x45LF"}, {}, "this is a program, not a profile; give it as the binary"},
  };
  return known;
}

} // namespace

const char *foreignFormatOf(llvm::StringRef start) {
  constexpr size_t checkedBytes = 1024;
  start = start.take_front(checkedBytes);
  for (const Format &format : formats())
    if (llvm::any_of(format.starts,
                     [&](std::string_view mark) { return start.starts_with(mark); }) ||
        (!start.contains('\0') &&
         llvm::any_of(format.parts, [&](std::string_view mark) { return start.contains(mark); })))
      return format.advice;
  return nullptr;
}

} // namespace heatlens
