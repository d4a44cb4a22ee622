#pragma once

#include "indexer/profile/waiting.h"
#include "indexer/recording/waits/thread_clock.h"

#include <llvm/ADT/StringRef.h>

namespace heatlens {

/// What heatlens's recorder saw of its threads' waits. A perf.data has it in parts, each of which
/// goes on with the lists of the one before, and an index counts from a list's very start. It is
/// stored with tags, so fields go at the end of their structs.
struct Journal {
  static constexpr llvm::StringLiteral magic = "HEATWAIT";

  struct File {
    std::string path;
    std::string buildId;
  };
  struct Address {
    uint32_t file = none;
    uint64_t offset = 0;
  };
  struct Stack {
    /// The innermost comes first. Each follows a call.
    std::vector<Address> frames;
  };
  /// A thread was found in a new wait.
  struct Sighting {
    uint32_t stack = none;
    /// As far as its system call tells.
    WaitKind kind = WaitKind::Other;
    /// Of a futex, as if the nearest code below it were mapped that far.
    Address lock;
  };
  struct Thread {
    uint32_t process = 0;
    uint32_t id = 0;
  };
  struct Reading {
    uint32_t thread = 0;
    Balance balance;
  };
  /// A wait, or the part of one in which its holder stayed in one place.
  struct Wait {
    uint32_t thread = 0;
    uint32_t sighting = 0;
    /// It surely lasted from one to the other.
    uint64_t from = 0;
    uint64_t to = 0;
    /// Half of the time to the looks before and after.
    uint64_t edges = 0;
    uint32_t holder = none;
    /// None unless the holder was waiting too.
    uint32_t holderSighting = none;
    uint64_t heldFrom = 0;
  };
  /// Nothing more is known of the thread.
  struct Parting {
    uint32_t thread = 0;
    /// It lived on.
    bool isLeft = false;
    bool hasSwitches = false;
    /// The recorder was not allowed to see where it waited.
    bool isHidden = false;
    /// Its process was seen to listen on a socket.
    bool isInServer = false;
    /// Its process was seen with a TCP connection that it had opened, and never to listen.
    bool isInClient = false;
  };

  std::vector<File> files;
  std::vector<Stack> stacks;
  std::vector<Sighting> sightings;
  std::vector<Thread> threads;
  std::vector<Reading> readings;
  std::vector<Wait> waits;
  std::vector<Parting> partings;
};

} // namespace heatlens
