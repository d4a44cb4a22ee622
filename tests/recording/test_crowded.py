"""The recorder beside many busy threads. Other tests would take its last share of the core."""

import os

from recording.test_recorder import RecorderCase


class Crowded(RecorderCase):
    def test_two_hundred_threads_on_one_core(self):
        core = str(max(os.sched_getaffinity(0)))
        source = """
            pthread_barrier_t start;
            // Each look at its clock can end a thread's turn between two ticks, unseen by a timer.
            APART void *work(void *unused) {
              pthread_barrier_wait(&start);
              FOR(24) for (int i = 0; i < 15000000; ++i) sink += i;
              return 0;
            }
            int main(void) {
              pthread_t threads[200];
              pthread_barrier_init(&start, 0, 200);
              for (int i = 0; i < 200; ++i) pthread_create(threads + i, 0, work, 0);
              for (int i = 0; i < 200; ++i) pthread_join(threads[i], 0);
            }"""
        done = self.run_program(source, before=["taskset", "-c", core])
        self.assertNotIn("lost", done.stderr)
        answer = self.json("top", "--by", "thread", "--limit", "0")
        self.assertGreater(len(answer["groups"]), 190)
        profile = answer["profile"]
        self.assertGreater(profile["totalSamples"], 0.7 * 4.8e9)
        self.assertGreater(profile["totalSamples"] + profile["notSampled"], 4.8e9)
