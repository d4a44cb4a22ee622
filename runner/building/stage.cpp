#include "runner/building/stage.h"

#include "indexer/binary/binary_file.h"
#include "indexer/support/files.h"

#include <llvm/Object/ELFObjectFile.h>

namespace heatlens {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// The strings of the entries with this tag in its dynamic section.
std::vector<std::string> dynamicStrings(const std::string &path, int64_t tag) {
  const BinaryFile binary(path);
  const StringRef entries = binary.section(".dynamic");
  std::vector<std::string> strings;
  for (size_t at = 0; at + sizeof(llvm::ELF::Elf64_Dyn) <= entries.size();
       at += sizeof(llvm::ELF::Elf64_Dyn))
    if (llvm::support::endian::read64le(entries.data() + at) == uint64_t(tag))
      strings.push_back(binary.section(".dynstr")
                            .substr(llvm::support::endian::read64le(entries.data() + at + 8))
                            .split('\0')
                            .first.str());
  return strings;
}

std::optional<std::map<std::string, std::string>> librariesOf(const std::string &program,
                                                              const std::set<std::string> &used) {
  std::vector<std::string> needed;
  for (const std::string &path : used) {
    // That older kind of path comes before LD_LIBRARY_PATH.
    if (used.size() > 1 && !dynamicStrings(path, llvm::ELF::DT_RPATH).empty())
      return std::nullopt;
    llvm::append_range(needed, dynamicStrings(path, llvm::ELF::DT_NEEDED));
  }
  std::map<std::string, std::string> names;
  for (const std::string &path : used) {
    if (path == program)
      continue;
    const std::vector<std::string> own = dynamicStrings(path, llvm::ELF::DT_SONAME);
    names[path] = own.empty() ? llvm::sys::path::filename(path).str() : own.front();
    if (!llvm::is_contained(needed, names[path]))
      return std::nullopt;
  }
  return names;
}

/// A fresh copy lies in other pages of memory, so their luck evens out over the races.
void replace(const fs::path &path, const std::string &kept) {
  fs::create_directories(path.parent_path());
  fs::remove(path);
  fs::copy_file(kept, path);
}

} // namespace

Stage::Stage(std::vector<std::string> command, const Products &products, std::set<std::string> used,
             std::string scratch)
    : command_(std::move(command)), used_(std::move(used)), scratch_(std::move(scratch)) {
  const std::string program = canonicalPath(findProgram(command_.front()));
  if (!products.files.contains(program))
    return;
  program_ = program;
  libraries_ = librariesOf(program_, used_);
}

RaceRequest Stage::requestFor(const std::array<Contender, 2> &sides) const {
  RaceRequest request = {.arguments = llvm::ArrayRef(command_).drop_front(),
                         .mode = libraries_ ? RaceMode::Auto : RaceMode::Turns};
  for (const size_t side : {0, 1}) {
    const Products &products = sides[side].products;
    Racer &racer = request.racers[side] = {command_.front(), sides[side].variables};
    if (!libraries_) {
      request.programs[side] = command_.front();
      racer.prepare = [products] { products.install(); };
      continue;
    }
    // Beside the original, where it finds what it looks for by its own path.
    request.programs[side] = text("{0}.{1}", program_, side == 0 ? "old" : "new");
    replace(request.programs[side], products.files.at(program_));
    const std::string folder = joinPath(scratch_, text("libraries/{0}", side));
    for (const auto &[path, name] : *libraries_)
      replace(joinPath(folder, name), products.files.at(path));
    if (!libraries_->empty())
      racer.variables.push_back(withUsersList("LD_LIBRARY_PATH", folder));
  }
  return request;
}

std::string Stage::codeOf(const Products &products) const {
  llvm::BLAKE3 hash;
  for (const std::string &path : used_) {
    if (!products.files.contains(path))
      fail("the build did not make {0}", llvm::sys::path::filename(path));
    const BinaryFile binary(products.files.at(path));
    for (const llvm::object::ELFSectionRef section : binary.object().sections())
      if (section.getFlags() & llvm::ELF::SHF_ALLOC && section.getType() != llvm::ELF::SHT_NOTE)
        hash.update(llvm::expectedToOptional(section.getContents()).value_or(""));
  }
  return llvm::toHex(hash.final());
}

} // namespace heatlens
