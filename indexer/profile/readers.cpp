#include "indexer/profile/readers.h"

#include "indexer/profile/text_parser.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/ProfileData/SampleProf.h>

namespace heatlens {
namespace {

using namespace llvm::sampleprof;

bool hasMagic(llvm::StringRef start, SampleProfileFormat format) {
  ByteWriter magic;
  magic.number(SPMagic(format));
  return start.starts_with(magic.view());
}

bool isGccProfile(llvm::StringRef start) { return start.starts_with("adcg*704"); }

/// Says what a file is and what to do, if it is a known thing that is not a sample profile.
const char *whyUnusable(llvm::StringRef start) {
  if (hasMagic(start, SPF_Compact_Binary))
    return "this is a sample profile in the obsolete compact binary format; convert it with "
           "'llvm-profdata merge --sample --extbinary' of LLVM 16 or older";
  const llvm::StringRef signature = start.substr(1, 6);
  if (signature == "rforpl" || signature == "Rforpl" || signature == "lprofi" ||
      start.starts_with("# IR level Instrumentation") || start.starts_with_insensitive(":ir") ||
      start.starts_with(":csir") || start.starts_with(":fe") ||
      (!start.contains('\0') && start.contains("\n# Func Hash:")))
    return "this is an instrumentation profile (-fprofile-generate), not a sample profile; view it "
           "with llvm-cov, or make a sample profile with perf and llvm-profgen";
  if (start.starts_with("adcg") || start.starts_with("gcda"))
    return "this is gcov data, or an AutoFDO profile of a version that only GCC reads; make an "
           "LLVM sample profile with llvm-profgen or create_llvm_prof";
  if (start.starts_with(llvm::StringRef("\0\0\0\0\0\0\0\0\3\0\0\0", 12)))
    return "this is in the old format of gperftools; convert it with 'pprof -proto PROGRAM FILE'";
  if (start.starts_with("\x1f\x8b") || start.starts_with("\xfd\x37zXZ") ||
      start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("BZh9"))
    return "this is a compressed file; unpack it first";
  if (start.starts_with("version https://git-lfs"))
    return "this is a Git LFS pointer; fetch the profile with 'git lfs pull'";
  if (start.starts_with("\x7f\x45LF"))
    return "this is a program, not a profile; give it as the binary";
  if (start.contains('\0'))
    return "offset 0: this is neither a binary sample profile nor UTF-8 text";
  return nullptr;
}

} // namespace

void readProfile(const InputFile &file, IndexBuilder &builder) {
  const std::string start = file.readUpTo(0, 256);
  try {
    if (hasMagic(start, SPF_Ext_Binary))
      readExtBinaryProfile(file, builder);
    else if (hasMagic(start, SPF_Binary) || isGccProfile(start))
      readWithLlvm(file, builder);
    else if (const char *reason = whyUnusable(start))
      fail("{0}: {1}", file.name(), reason);
    else
      readTextProfile(file, builder);
  } catch (const Error &) {
    // A rewrite is the likelier cause of whatever did not parse.
    file.failIfChanged();
    throw;
  }
  file.failIfChanged();
}

bool looksLikeProfile(llvm::StringRef start) {
  return start.starts_with(index_format::magic) || hasMagic(start, SPF_Ext_Binary) ||
         hasMagic(start, SPF_Binary) || isGccProfile(start) || looksLikeTextProfile(start);
}

} // namespace heatlens
