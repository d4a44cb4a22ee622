#include "runner/sampling/event_choice.h"

#include "indexer/jobs/process.h"
#include "indexer/recording/perf/header.h"
#include "runner/run/scratch_folder.h"
#include "runner/sampling/recording_writer.h"
#include "runner/tracing/machine.h"

#include <llvm/Support/Program.h>

namespace heatlens {
namespace {

struct NamedEvent {
  const char *name;
  uint32_t type;
  uint64_t config;
};
constexpr NamedEvent namedEvents[] = {
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES}};

/// perf knows the names of each CPU's own events, and a recording of nothing shows what one means.
perf_event_attr askPerfFor(const std::string &name, const Progress &progress) {
  if (!llvm::sys::findProgramByName("perf"))
    fail("{0}: heatlens knows this event only if perf is installed. Without perf it knows {1}",
         name,
         llvm::join(
             llvm::map_range(namedEvents,
                             [](const NamedEvent &event) { return llvm::StringRef(event.name); }),
             ", "));
  const ScratchFolder folder;
  const std::string path = joinPath(folder.path(), "perf.data");
  try {
    runProgram({"perf", "record", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "-e",
                name, "-o", path, "--", "perf", "--version"},
               progress);
  } catch (const Error &error) {
    fail("{0}: perf cannot sample this event here: {1}", name, error.what());
  }
  const std::string bytes = perf::Header(InputFile(path)).events.at(0).attribute;
  perf_event_attr known = {};
  std::memcpy(&known, bytes.data(), std::min(sizeof known, bytes.size()));
  perf_event_attr event = {.type = known.type, .config = known.config};
  event.bp_type = known.bp_type;
  event.config1 = known.config1;
  event.config2 = known.config2;
  event.precise_ip = known.precise_ip;
  event.exclude_user = known.exclude_user;
  event.exclude_kernel = known.exclude_kernel;
  event.exclude_guest = known.exclude_guest;
  event.sample_period = known.freq ? 0 : known.sample_period;
  return event;
}

perf_event_attr eventNamed(const std::string &name, const Progress &progress) {
  const auto [base, modifier] = llvm::StringRef(name).split(':');
  for (const NamedEvent &named : namedEvents)
    if (base == named.name && llvm::is_contained({"", "u", "k"}, modifier)) {
      perf_event_attr event = {.type = named.type, .config = named.config};
      event.exclude_kernel = modifier == "u";
      event.exclude_user = modifier == "k";
      return event;
    }
  return askPerfFor(name, progress);
}

void chooseFields(const SamplingOptions &options, perf_event_attr &event) {
  const uint64_t registers = Architecture::host().sampledRegisters;
  event.sample_type = RecordingWriter::basicFields;
  if (options.takesBranches) {
    event.sample_type |= PERF_SAMPLE_BRANCH_STACK;
    event.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  } else if (registers != 0 && options.callGraph != "fp") {
    // Copies of the stack give the right callers for any build, and for libc, which has no frame
    // pointers. Larger copies would fill the kernel's buffers too soon; StackReader gets the rest.
    constexpr uint32_t stackBytes = 8 << 10;
    event.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.sample_regs_user = registers;
    event.sample_stack_user = stackBytes;
    event.exclude_callchain_user = true;
  }
}

void chooseRate(const SamplingOptions &options, EventChoice &choice) {
  // A prime number of branches cannot fall in step with a loop.
  constexpr uint64_t branchesBetweenSamples = 400'009;
  perf_event_attr &event = choice.attribute;
  const unsigned usual = event.sample_stack_user ? 1000 : 4000;
  const unsigned frequency = options.frequency ? options.frequency : usual;
  if (choice.isClock()) {
    // The kernel's timer goes no faster.
    constexpr uint64_t shortestPeriod = 10'000;
    event.sample_period = std::max<uint64_t>(shortestPeriod, 1'000'000'000 / frequency);
  } else if (options.takesBranches) {
    event.sample_period = branchesBetweenSamples;
  } else if (event.sample_period == 0 || options.frequency) {
    const std::string most = readKernelFile("/proc/sys/kernel/perf_event_max_sample_rate");
    event.freq = true;
    event.sample_freq = std::min<uint64_t>(frequency, std::strtoull(most.c_str(), nullptr, 10));
  }
}

void leaveOutKernel(perf_event_attr &event) {
  event.exclude_kernel = true;
  event.exclude_hv = true;
  // Newer kernels refuse a call chain that could hold their own frames, even in user code.
  event.exclude_callchain_kernel = true;
}

} // namespace

bool SamplingOptions::isOfCpuTime() const {
  return llvm::is_contained({"", "cpu-clock", "task-clock"},
                            llvm::StringRef(event).split(':').first);
}

bool EventChoice::isClock() const {
  return attribute.type == PERF_TYPE_SOFTWARE && (attribute.config == PERF_COUNT_SW_CPU_CLOCK ||
                                                  attribute.config == PERF_COUNT_SW_TASK_CLOCK);
}

EventChoice chooseEvent(const SamplingOptions &options, const Progress &progress) {
  const char *usual = options.takesBranches ? "branches:u" : "cpu-clock";
  EventChoice choice = {options.event.empty() ? usual : options.event};
  perf_event_attr &event = choice.attribute;
  event = eventNamed(choice.name, progress);
  event.disabled = true;
  chooseFields(options, event);
  chooseRate(options, choice);
  if (event.exclude_kernel) {
    leaveOutKernel(event);
  } else if (!openEvent(event, 0, -1) && (errno == EACCES || errno == EPERM) &&
             !event.exclude_user) {
    leaveOutKernel(event);
    choice.name += ":u";
  }
  if (!openEvent(event, 0, -1))
    fail("{0}: this event cannot be sampled here: {1}", choice.name,
         errno == ENOENT || errno == EOPNOTSUPP ? "the CPU or the virtual machine does not have it"
         : errno == EACCES ? "it needs 'sudo sysctl kernel.perf_event_paranoid=1'"
                           : llvm::sys::StrError());
  return choice;
}

Descriptor openEventOnAnyCore(perf_event_attr attribute, pid_t thread, int cpu) {
  Descriptor event = openEvent(attribute, thread, cpu);
  if (event || errno != ENOENT || attribute.type != PERF_TYPE_HARDWARE)
    return event;
  // On Intel's hybrid CPUs, the small cores have a unit of their own.
  const std::string unit = readKernelFile("/sys/bus/event_source/devices/cpu_atom/type");
  attribute.config |= std::strtoull(unit.c_str(), nullptr, 10) << PERF_PMU_TYPE_SHIFT;
  return openEvent(attribute, thread, cpu);
}

} // namespace heatlens
