#include "indexer/recording/waits/accounts.h"
#include "indexer/recording/waits/holders.h"
#include "indexer/recording/waits/wait_kinds.h"

#include <catch2/catch.hpp>

#include <random>

using namespace heatlens;
using State = ThreadClock::State;

namespace {

constexpr uint64_t millisecond = 1'000'000;

/// Plays a life that is drawn with a letter for each millisecond: R running, P preempted, W
/// waiting, and Q queued after a wait. The scheduler's totals are read at each, and lag as the
/// kernel's do.
std::vector<Balance> play(llvm::StringRef life, bool hasSwitches) {
  ThreadClock clock(0, State::Running, hasSwitches);
  ThreadClock::Totals truth;
  ThreadClock::Totals told;
  char last = 'R';
  for (const auto [step, letter] : llvm::enumerate(life)) {
    const uint64_t now = step * millisecond;
    if (letter != last || (letter == 'R' && step % 4 == 0))
      told = truth;
    if (hasSwitches && letter != last && letter != 'Q')
      clock.switchTo(letter == 'R'   ? State::Running
                     : letter == 'P' ? State::Preempted
                                     : State::Waiting,
                     now);
    clock.read(told, letter == 'W', now);
    truth.running += letter == 'R' ? millisecond : 0;
    truth.queued += letter == 'P' || letter == 'Q' ? millisecond : 0;
    last = letter;
  }
  clock.end(life.size() * millisecond);
  settle(clock.balances);
  return clock.balances;
}

/// Running, queued and waiting, in milliseconds.
std::array<long, 3> statesOf(llvm::ArrayRef<Balance> balances, uint64_t from, uint64_t to) {
  const StateTimes times = timesOf(balances, {from * millisecond, to * millisecond});
  return {std::lround(times.running / 1e6), std::lround(times.queued() / 1e6),
          std::lround(times.waiting / 1e6)};
}

SeenWait seen(uint64_t from, uint64_t to, uint64_t edges, WaitKind kind = WaitKind::Sleep) {
  return {{from * millisecond, to * millisecond}, edges * millisecond, 0, kind};
}

/// It lived for a second, and was never queued.
ThreadLog threadThatWaited(uint64_t milliseconds, std::vector<SeenWait> waits, bool hasSwitches) {
  const Balance end = {1000 * millisecond, (1000 - milliseconds) * millisecond, 0,
                       milliseconds * millisecond};
  return {.hasSwitches = hasSwitches, .balances = {{}, end}, .waits = std::move(waits)};
}

Account wholeAccountOf(const ThreadLog &thread) { return accountOf(thread, thread.life()); }

} // namespace

TEST_CASE("each millisecond of a life is in its own state") {
  const bool hasSwitches = GENERATE(true, false);
  //                                          0         10        20        30
  const std::vector<Balance> balances = play("RRRRRRPPPPPPPPPPRRRRWWWWWWWWQQQRRRRRWW", hasSwitches);
  CHECK(statesOf(balances, 0, 38) == std::array<long, 3>{15, 13, 10});
  CHECK(statesOf(balances, 0, 20) == std::array<long, 3>{10, 10, 0});
  CHECK(statesOf(balances, 21, 27) == std::array<long, 3>{0, 0, 6});
}

TEST_CASE("the states of any life add up to it, and are the true ones") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::string life;
    while (life.size() < 300) {
      life += std::string(1 + random() % 9, 'R');
      life += random() % 2 ? std::string(1 + random() % 20, 'P')
                           : std::string(1 + random() % 20, 'W') + std::string(random() % 4, 'Q');
    }
    life += "RW";
    const auto count = [&](char letter) { return std::ranges::count(life, letter); };
    REQUIRE(statesOf(play(life, trial % 2), 0, life.size()) ==
            std::array<long, 3>{count('R'), count('P') + count('Q'), count('W')});
  }
}

TEST_CASE("a long wait keeps its length, and short ones take the rest of their own phase") {
  const std::string life =
      "R" + std::string(50, 'W') + "RWRWRWRWRWRWRWRWRWRW" + "RRRRWRRRRWRRRRWRRRRWR";
  const ThreadLog thread = {.hasSwitches = true,
                            .balances = play(life, true),
                            .waits = {seen(2, 50, 2), seen(62, 62, 2), seen(80, 80, 2)}};
  const Account account = wholeAccountOf(thread);
  REQUIRE(account.shares.size() == 3);
  CHECK(account.shares[0].time == Approx(50e6));
  CHECK(account.shares[1].time == Approx(10e6));
  CHECK(account.shares[2].time == Approx(4e6));
}

TEST_CASE("one look does not get all the waiting that no look found") {
  const ThreadLog thread = threadThatWaited(400, {seen(600, 600, 2)}, true);
  CHECK(wholeAccountOf(thread).unseen > 380e6);
}

TEST_CASE("time that the sampler or a hypervisor took is no waiting") {
  const ThreadLog stolen = threadThatWaited(100, {}, false);
  CHECK(wholeAccountOf(stolen).waiting < 10e6);
  const ThreadLog paused = threadThatWaited(100, {seen(500, 500, 100, WaitKind::Paused)}, false);
  CHECK(wholeAccountOf(paused).queued() == Approx(100e6));
}

TEST_CASE("a run loses the time that its only busy thread was queued") {
  const ThreadLog thread = {.balances =
                                play(std::string(100, 'P') + std::string(99, 'R') + "W", true)};
  CHECK(double(timeOfRun(thread, thread.life()).queued) == Approx(100e6));
}

TEST_CASE("a running holder is placed only by samples from the time of the wait") {
  WaitLog log = {.threads = {{.samples = {{5 * millisecond, millisecond, 1},
                                          {15 * millisecond, millisecond, 2}}}}};
  SeenWait wait = seen(10, 20, 0, WaitKind::Lock);
  wait.holder = 0;
  wait.heldFrom = wait.sure.begin;
  HolderTally tally(log);
  tally.add(wait, 10e6);
  wait.sure = {30 * millisecond, 60 * millisecond};
  wait.heldFrom = wait.sure.begin;
  tally.add(wait, 30e6);
  const std::vector<RecordedHolder> holders = tally.holders();
  REQUIRE(holders.size() == 1);
  CHECK((holders[0].stack == 2 && holders[0].time == 10 * millisecond));
}

TEST_CASE("a futex is told by the function that waits on it") {
  using enum WaitKind;
  CHECK(kindOfWait(Other, {"__futex_abstimed_wait_common", "pthread_cond_wait"}) == Condition);
  CHECK(kindOfWait(Other, {"__pthread_mutex_cond_lock", "pthread_cond_wait"}) == Lock);
  CHECK(kindOfWait(Other, {"pthread_cond_wait", "wait(unique_lock<mutex_type>&)"}) == Condition);
  CHECK(kindOfWait(Other, {"libgomp.so.1"}) == Barrier);
  CHECK(kindOfWait(Other, {"pthread_cond_wait", "libomp.so.5", "__kmpc_barrier"}) == Barrier);
  CHECK(kindOfWait(Other, {"syscall"}) == Other);
  CHECK(kindOfWait(Io, {"pthread_cond_wait"}) == Io);
}

TEST_CASE("waiting for work is idle, and waiting in the middle of it is not") {
  const auto isIdleAfter = [](llvm::function_ref<void(WaitHabit &)> change) {
    WaitHabit habit = {.kind = WaitKind::Condition, .ownFrames = 2, .isLastPlace = true};
    change(habit);
    return isIdle(habit);
  };
  CHECK(isIdleAfter([](auto &) {}));
  CHECK(!isIdleAfter([](auto &habit) { habit.ownFrames = 6; }));
  CHECK(!isIdleAfter([](auto &habit) { habit.isFirstThread = true; }));
  CHECK(!isIdleAfter([](auto &habit) { habit.holdsOthersUp = true; }));
  CHECK(!isIdleAfter([](auto &habit) { habit.kind = WaitKind::Lock; }));
  CHECK(!isIdleAfter([](auto &habit) { habit.kind = WaitKind::Sleep; }));
  CHECK(!isIdleAfter([](auto &habit) { habit.isAlone = true; }));
}

TEST_CASE("waiting for events is idle in a server, and not in a client") {
  for (const WaitKind kind : {WaitKind::Listening, WaitKind::Poll}) {
    WaitHabit habit = {.kind = kind, .isFirstThread = true, .ownFrames = 1, .isLastPlace = true};
    CHECK(!isIdle(habit));
    habit.isInServer = true;
    CHECK(isIdle(habit));
  }
}

TEST_CASE("a client's wait for events is not idle in a helper, or when it lives on") {
  for (const bool isLeft : {false, true}) {
    WaitHabit habit = {
        .kind = WaitKind::Listening, .isFirstThread = isLeft, .ownFrames = 1, .isLeft = isLeft};
    CHECK(isIdle(habit));
    habit.isInClient = true;
    CHECK(!isIdle(habit));
  }
}
