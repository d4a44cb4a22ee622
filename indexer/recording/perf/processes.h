#pragma once

#include "indexer/recording/perf/header.h"
#include "indexer/recording/stacks/stacks.h"

#include <unordered_map>

namespace heatlens::perf {

/// What is mapped where, in one process.
class AddressSpace {
public:
  struct Mapping {
    uint64_t end = 0;
    /// Added to an address, it gives the offset in the file.
    uint64_t shift = 0;
    uint32_t module = none;
  };

  /// It replaces what it overlaps.
  void map(uint64_t start, Mapping mapping);
  const Mapping *find(uint64_t address) const;
  /// The last that starts at or before the address. Null if there is none.
  const Mapping *nearestBelow(uint64_t address) const;

  /// Indexes in StackSet::addresses, for sampled addresses and for return addresses.
  std::array<boost::unordered_flat_map<uint64_t, uint32_t>, 2> known;

private:
  std::map<uint64_t, Mapping> mappings_;
};

/// Follows the threads of a recording, and turns their addresses into places in files.
class Processes {
public:
  struct Process {
    /// A child shares its parent's until either maps something.
    std::shared_ptr<AddressSpace> space = std::make_shared<AddressSpace>();
  };
  struct Thread {
    std::string name;
    uint64_t lastSampleTime = 0;
  };

  Processes(const Header &header, StackSet &set) : header_(header), set_(set) {}

  /// Takes mappings, names, forks, exits and BPF symbols, and ignores other records.
  void add(const Record &record);

  Thread &thread(uint32_t id) { return threads_[id]; }
  AddressSpace &spaceOf(uint32_t process) { return *processes_[process].space; }

  /// These give indexes in StackSet::addresses, or none where nothing is mapped.
  uint32_t userAddress(AddressSpace &space, uint64_t address, bool isReturn);
  uint32_t kernelAddress(uint64_t address, bool isReturn);
  /// `value` is an offset in the module.
  uint32_t intern(uint32_t module, uint64_t value, bool isReturn);

  /// A symbol of the kernel and where it was, since each boot moves the kernel.
  std::pair<std::string, uint64_t> kernelAnchor;

private:
  void addMapping(const Record &record);
  void addFork(const Record &record);
  void addKernelSymbol(Fields fields);

  const Header &header_;
  StackSet &set_;
  std::unordered_map<uint32_t, Thread> threads_;
  std::unordered_map<uint32_t, Process> processes_;
  /// Code that the kernel generated. The module of a mapping is its index in StackSet::addresses.
  AddressSpace generated_;
  uint32_t kernel_ = none;
  boost::unordered_flat_map<std::tuple<uint32_t, uint64_t, bool>, uint32_t> addresses_;
};

} // namespace heatlens::perf
