#include "indexer/formats/llvm_reader.h"

#include "indexer/formats/readers.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/ProfileData/SampleProfReader.h>
#include <llvm/ProfileData/SampleProfWriter.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <unistd.h>

namespace heatlens {

// LLVM's reader keeps global state and trusts sizes and nesting, so it runs in a worker.
void readWithLlvm(const InputFile &file, IndexBuilder &builder) {
  OutputFile printed = OutputFile::scratch();
  try {
    runJob(PrintProfile{file.pathForWorkers(), printed.temporaryPath()}, builder.progress());
  } catch (const Error &error) {
    fail("{0}: the raw binary profile is damaged between offset 0 and {1}: {2}", file.name(),
         file.size(), error.what());
  }
  readTextProfile(InputFile(printed.temporaryPath(), file.name()), builder);
  builder.info.format = ProfileFormat::RawBinary;
}

bool PrintProfile::run(JobTrace &) const {
  using namespace llvm::sampleprof;
  const auto check = [](std::error_code error) {
    if (error)
      throw Error(error.message());
  };
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo *, void *) {});
  auto reader = SampleProfileReader::create(path, context, *llvm::vfs::getRealFileSystem());
  check(reader.getError());
  check((*reader)->read());
  auto writer = SampleProfileWriter::create(output, SPF_Text);
  check(writer.getError());
  check((*writer)->write((*reader)->getProfiles()));
  return true;
}

} // namespace heatlens
