#include "providers/cpu/cpu_choice.h"

#include "providers/cpu/cpu_model.h"

#include <llvm/TargetParser/Host.h>

namespace heatlens {

CpuChoice chooseCpu(const std::string &asked, const LoadedCode &unit) {
  using enum CpuChoice::Origin;
  const McTarget &target = CpuModel::of(unit.code.triple, "").target;
  const auto choice = [&](const std::string &name, CpuChoice::Origin origin) -> CpuChoice {
    return {name, origin, target.triple.str(),
            CpuModel::of(unit.code.triple, name).schedule.IssueWidth};
  };
  const std::string host = llvm::sys::getHostCPUName().str();
  if (!asked.empty())
    return choice(asked == "native" ? host : asked, Setting);
  // A level such as x86-64-v3 is no CPU.
  const auto isCpu = [&](llvm::StringRef name) {
    return target.hasModelOf(name) && !name.starts_with("x86-64") && !name.starts_with("generic");
  };
  for (const char *option : {"-mcpu=", "-march=", "-mtune="})
    for (llvm::StringRef flag : llvm::reverse(unit.flags))
      if (flag.consume_front(option) && isCpu(flag = flag.split('+').first))
        return choice(flag.str(), CompileFlags);
  if (llvm::Triple(llvm::sys::getProcessTriple()).getArch() == target.triple.getArch() &&
      isCpu(host))
    return choice(host, ThisMachine);
  return choice(target.triple.isX86()         ? "skylake"
                : target.triple.isAArch64()   ? "neoverse-n1"
                : target.triple.isArch64Bit() ? "sifive-u74"
                                              : "sifive-e76",
                Default);
}

bool isOfOtherArchitecture(const std::string &asked, const LoadedCode &unit) {
  const std::string name = asked == "native" ? llvm::sys::getHostCPUName().str() : asked;
  const auto hasModel = [&](const std::string &triple) {
    return CpuModel::of(triple, "").target.hasModelOf(name);
  };
  return !name.empty() && !hasModel(unit.code.triple) &&
         llvm::any_of(std::array{"x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu",
                                 "riscv32-linux-gnu"},
                      hasModel);
}

std::vector<std::string> modelledCpus(const CpuChoice &like) {
  return CpuModel::of(like.triple, "").target.modelledCpus();
}

} // namespace heatlens
