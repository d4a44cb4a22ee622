#include "cli/outputs.h"

#include "indexer/codegen/policy_file.h"
#include "indexer/formats/readers.h"
#include "indexer/open/read_recording.h"
#include "present/html.h"

#include <llvm/BinaryFormat/Magic.h>

namespace heatlens {
namespace {

bool isPolicy(const std::string &path) {
  try {
    readPolicyFile(path);
    return true;
  } catch (const Error &) {
    return false;
  }
}

/// What the file would have to be, or null if it is that.
const char *kindMissedBy(const std::string &path, OutputKind kind) {
  const std::string bytes = InputFile(path).readUpTo(0, recordingStartBytes);
  const llvm::StringRef start = bytes;
  switch (kind) {
  case OutputKind::Profile:
    return looksLikeProfile(start) ? nullptr : "a sample profile or an index";
  case OutputKind::Page:
    return looksLikeOwnPage(start) ? nullptr : "a page that heatlens wrote";
  case OutputKind::Policy:
    return isPolicy(path) ? nullptr : "a policy";
  case OutputKind::Object:
    return llvm::is_contained({llvm::file_magic::elf_relocatable, llvm::file_magic::macho_object,
                               llvm::file_magic::coff_object},
                              llvm::identify_magic(start))
               ? nullptr
               : "an object file";
  case OutputKind::Measurements:
    return start.contains("llvm_triple:") ? nullptr : "a file of measurements";
  case OutputKind::Ending:
    return start.contains("\"crashed\"") ? nullptr : "an ending that heatlens wrote";
  }
  return nullptr;
}

} // namespace

void checkOutput(Session &session, const PlannedOutput &output) {
  const std::string &path = output.path;
  if (OutputFile::isStandardOutput(path) || !llvm::sys::fs::is_regular_file(path))
    return;
  const Settings &settings = session.inputs().settings();
  std::vector<std::string> inputs = output.inputs;
  llvm::append_values(inputs, settings.profile, settings.base, settings.binary,
                      settings.baseBinary);
  const auto isOutput = [&](const std::string &input) {
    return llvm::sys::fs::equivalent(input, path);
  };
  if (output.mayReplaceInput == true && llvm::any_of(output.inputs, isOutput))
    return;
  if (llvm::any_of(inputs, isOutput))
    fail("{0}: this is {1} input; name another file{2}", path,
         output.inputs.size() == 1 && isOutput(output.inputs.front()) ? "the" : "an",
         output.mayReplaceInput && llvm::any_of(output.inputs, isOutput)
             ? ", or add --overwrite to replace it"
             : "");
  if (const char *kind = FileStamp::of(path).size > 0 ? kindMissedBy(path, output.kind) : nullptr)
    fail("{0}: this is not {1}, so it is not replaced; name another file", path, kind);
}

} // namespace heatlens
