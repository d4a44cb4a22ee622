#include "indexer/profile/llvm_reader.h"

#include "indexer/profile/readers.h"
#include "indexer/support/worker.h"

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
    runWorker({"print-profile", file.pathForWorkers()}, printed, builder.progress());
  } catch (const Error &error) {
    fail("{0}: the raw binary profile is damaged between offset 0 and {1}: {2}", file.name(),
         file.size(), error.what());
  }
  readTextProfile(InputFile(printed.temporaryPath(), file.name()), builder);
  builder.info.format = ProfileFormat::RawBinary;
}

void printProfileWithLlvm(const std::string &path) {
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
  std::unique_ptr<llvm::raw_ostream> out =
      std::make_unique<llvm::raw_fd_ostream>(STDOUT_FILENO, /*shouldClose=*/false);
  auto writer = SampleProfileWriter::create(out, SPF_Text);
  check(writer.getError());
  check((*writer)->write((*reader)->getProfiles()));
}

} // namespace heatlens
