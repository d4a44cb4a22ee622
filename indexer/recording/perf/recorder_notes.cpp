#include "indexer/recording/perf/recorder_notes.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace heatlens::perf {
namespace {

using protozero::pbf_reader;
using protozero::pbf_writer;

enum NotesTag {
  SamplerTag = 1,
  RunTag,
  NotSampledTag,
  CutStacksTag,
  CopyTag,
  StatusTag,
  CutShortTag
};
enum RunTag { StartTag = 1, EndTag };
enum CopyTag { PathTag = 1, BuildTag, SizeTag, ModifiedTag };

/// The last value of a field. 0 or "" if it is missing.
uint64_t numberIn(llvm::StringRef message, uint32_t tag) {
  uint64_t value = 0;
  for (pbf_reader fields(message.data(), message.size());
       fields.next(tag, protozero::pbf_wire_type::varint);)
    value = fields.get_uint64();
  return value;
}

std::vector<std::string> stringsIn(llvm::StringRef message, uint32_t tag) {
  std::vector<std::string> values;
  for (pbf_reader fields(message.data(), message.size());
       fields.next(tag, protozero::pbf_wire_type::length_delimited);)
    values.push_back(fields.get_string());
  return values;
}

std::string stringIn(llvm::StringRef message, uint32_t tag) {
  const std::vector<std::string> values = stringsIn(message, tag);
  return values.empty() ? "" : values.back();
}

} // namespace

std::string RecorderNotes::encoded() const {
  std::string bytes;
  pbf_writer notes(bytes);
  notes.add_uint64(SamplerTag, uint64_t(sampler));
  for (const Run &run : runs) {
    pbf_writer fields(notes, RunTag);
    fields.add_uint64(StartTag, run.start);
    fields.add_uint64(EndTag, run.end);
  }
  notes.add_uint64(NotSampledTag, notSampled);
  notes.add_uint64(CutStacksTag, cutStacks);
  for (const KeptCopy &copy : copies) {
    pbf_writer fields(notes, CopyTag);
    fields.add_string(PathTag, copy.path);
    fields.add_string(BuildTag, copy.build);
    fields.add_uint64(SizeTag, copy.size);
    fields.add_uint64(ModifiedTag, copy.modifiedNanoseconds);
  }
  notes.add_uint64(StatusTag, ending.status);
  notes.add_bool(CutShortTag, ending.wasCutShort);
  return bytes;
}

RecorderNotes RecorderNotes::decode(llvm::StringRef bytes) try {
  RecorderNotes notes = {
      .sampler = Sampler(numberIn(bytes, SamplerTag)),
      .notSampled = numberIn(bytes, NotSampledTag),
      .cutStacks = numberIn(bytes, CutStacksTag),
      .ending = {uint32_t(numberIn(bytes, StatusTag)), numberIn(bytes, CutShortTag) != 0}};
  for (const std::string &run : stringsIn(bytes, RunTag))
    notes.runs.push_back({numberIn(run, StartTag), numberIn(run, EndTag)});
  for (const std::string &copy : stringsIn(bytes, CopyTag))
    notes.copies.push_back({stringIn(copy, PathTag), stringIn(copy, BuildTag),
                            numberIn(copy, SizeTag), numberIn(copy, ModifiedTag)});
  return notes;
} catch (const protozero::exception &) {
  throw Error("the recorder's notes in its header are damaged");
}

} // namespace heatlens::perf
