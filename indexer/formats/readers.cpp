#include "indexer/formats/readers.h"

#include "indexer/formats/foreign_formats.h"
#include "indexer/formats/text_parser.h"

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

const char *whyUnusable(llvm::StringRef start) {
  if (hasMagic(start, SPF_Compact_Binary))
    return "this is a sample profile in the obsolete compact binary format; convert it with "
           "'llvm-profdata merge --sample --extbinary' of LLVM 16 or older";
  if (const char *advice = foreignFormatOf(start))
    return advice;
  if (start.take_front(256).contains('\0'))
    return "offset 0: this is neither a binary sample profile nor UTF-8 text";
  return nullptr;
}

} // namespace

void readProfile(const InputFile &file, IndexBuilder &builder) {
  const std::string start = file.readUpTo(0, 1024);
  try {
    if (hasMagic(start, SPF_Ext_Binary))
      readExtBinaryProfile(file, builder);
    else if (hasMagic(start, SPF_Binary))
      readWithLlvm(file, builder);
    else if (isGccProfile(start))
      readGccProfile(file, builder);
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
