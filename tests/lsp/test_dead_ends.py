"""What goes wrong is named, has a way out, and takes nothing away in silence."""

import os

from support.processes import children_of, poll
from support.served import COUNTS, PROFILE, ServerCase, leaf_profile

HALF_READABLE = "leaf:5:0\n 1: 5\noops\n"


def messages(client):
    return [params["message"] for params in client.sent("window/showMessage")]


def told(client, words):
    client.wait(lambda: any(words in message for message in messages(client)))


class BrokenInputs(ServerCase):
    def test_an_empty_or_garbled_profile_is_named_and_may_be_mended(self):
        for content, words in ("", "app.prof is empty"), ("\x01garbage", "app.prof does not start"):
            with self.subTest(words):
                self.write("app.prof", content)
                self.assertIn(words, self.error("top"))
                self.assertIn(words, self.error("doctor"))
                client = self.server()
                folder = client.folder("error")
                self.assertIn(words, folder["problems"][0]["message"])
                self.assertEqual(folder["culprit"]["path"], str(self.root / "app.prof"))
                self.profile(PROFILE)
                self.await_counts(client, COUNTS)

    def test_a_broken_profile_makes_way_for_an_older_one_until_it_is_mended(self):
        os.utime(self.root / "app.prof", (1, 1))
        for content in "", HALF_READABLE:
            with self.subTest(content):
                self.write("new.prof", content)
                said = self.heatlens("top").stderr
                self.assertRegex(said, r"warning: .*new\.prof.*app\.prof is used in its place")
                client = self.opened()
                self.assertEqual(client.counts(self.file), COUNTS)
                self.assertIn("new.prof", client.folder()["problems"][0]["message"])
                self.write("new.prof", leaf_profile(5))
                self.await_counts(client, {3: 5})

    def test_the_one_that_stands_in_is_not_overwritten(self):
        os.utime(self.root / "app.prof", (1, 1))
        self.write("new.prof", HALF_READABLE)
        self.assertIn("this is the input", self.error("reaggregate", "-o", "app.prof"))

    def test_a_profile_that_was_named_does_not_make_way(self):
        self.write("new.prof", HALF_READABLE)
        self.assertIn("new.prof:3:", self.error("top", "--profile", "new.prof"))

    def test_a_filter_that_does_not_fit_is_no_reason_to_make_way(self):
        os.utime(self.root / "app.prof", (1, 1))
        self.write("new.prof", HALF_READABLE)
        self.assertIn("new.prof", self.error("top", "--event", "cycles"))

    def test_a_good_profile_appears_beside_a_broken_one(self):
        self.write("app.prof", HALF_READABLE)
        client = self.server()
        client.until(lambda: client.folder("error")["profile"]["candidates"])
        self.write("good.prof", leaf_profile(7))
        self.await_counts(client, {3: 7})

    def test_the_input_that_is_wrong_gets_the_blame(self):
        for settings, culprit, file in (
            ("profile: [a, b]", "settings", ".heatlens.yaml"),
            ("binary: a.c", "binary", "a.c"),
            ("profile: a.c", "profile", "a.c"),
        ):
            with self.subTest(culprit):
                self.write(".heatlens.yaml", settings)
                folder = self.server().folder("error")
                self.assertEqual(
                    folder["culprit"], {"input": culprit, "path": str(self.root / file)}
                )
                self.assertNotIn("heatlens.reload", folder["problems"][0]["fix"])

    def test_a_base_that_is_no_profile_is_told_once(self):
        client = self.opened()
        client.command("setOptions", base="a.c")
        told(client, "There is no comparison")
        client.command("reload")
        self.assertIn("a.c:1", client.folder()["problems"][0]["message"])
        self.assertEqual(len(messages(client)), 1)


class Cpus(ServerCase):
    def test_a_cpu_of_another_architecture_is_passed_over(self):
        x86 = self.write("x86.s", "f:\n  imulq %rsi, %rax\n  retq\n")
        arm = self.write("arm.s", "f:\n  mul x0, x1, x0\n  ret\n")
        client = self.server(cpu="znver4")
        self.assertEqual(client.about("heatlens/instructionTable", x86, 2)["cpu"]["name"], "znver4")
        table = client.about("heatlens/instructionTable", arm, 2)
        self.assertIn("aarch64", table["cpu"]["triple"])
        self.assertIn("znver4, is of another architecture", table["notes"][-1])
        self.assertTrue(client.about("textDocument/codeLens", arm))
        self.assertEqual(messages(client), [])

    def test_an_unknown_cpu_is_one_warning_for_all_files(self):
        client = self.server(cpu="znver44")
        for name in "one.s", "two.s":
            file = self.write(name, "f:\n  imulq %rsi, %rax\n")
            failure = self.failure(client.about, "heatlens/instructionTable", file, 2)
            self.assertIn("znver44", str(failure))
        client.folder()
        self.assertEqual(len(messages(client)), 1)


class Views(ServerCase):
    def merged(self, **options):
        client = self.opened(**options)
        client.command("reaggregateColdContexts", depth=1, threshold=500)
        return client

    def test_a_reaggregation_outlasts_a_setting_and_a_rebuild(self):
        self.build("-Dmiddle=renamed")
        client = self.merged(binary="app")
        client.command("setOptions", cpu="skylake")
        self.assertEqual(client.folder()["reaggregation"]["after"], 4)
        self.build()
        self.await_counts(client, COUNTS)
        self.assertEqual(client.about("heatlens/contexts", self.file, 3)["count"], 2)
        client.command("undoReaggregation")
        client.command("reload")
        self.assertNotIn("reaggregation", client.folder())

    def test_one_that_cannot_go_on_says_so(self):
        client = self.merged()
        self.write("app.prof", leaf_profile(5))
        told(client, "re-aggregation has ended")
        self.assertNotIn("reaggregation", client.folder())

    def test_a_pin_that_is_merged_away_is_taken_away(self):
        client = self.opened()
        client.command("pinContext", frames=[{"name": "middle"}, {"name": "leaf"}])
        client.command("reaggregateColdContexts", depth=1, threshold=500)
        told(client, "pinned context is not in the re-aggregated profile")
        self.await_counts(client, COUNTS)
        self.assertNotIn("pin", client.folder())

    def test_saving_need_not_change_the_view(self):
        client = self.opened()
        client.command("reaggregateColdContexts", depth=1, output="out", show=False)
        self.assertTrue((self.root / "out").exists())
        self.assertNotIn("reaggregation", client.folder())

    def test_a_pin_of_a_recursive_function_counts_that_context_alone(self):
        self.profile(
            "[main:1 @ leaf]:1:0\n 1: 1\n"
            "[main:1 @ leaf:2 @ middle]:20:0\n 1: 20\n"
            "[main:1 @ leaf:2 @ middle:1 @ leaf]:300:0\n 1: 300\n"
            "[main:1 @ leaf:2 @ middle:1 @ leaf:2 @ middle:1 @ leaf]:4000:0\n 1: 4000\n"
        )
        client = self.opened()
        for names, whole, counts in (
            (["main", "leaf"], True, {3: 1, 7: 20}),
            (["main", "leaf", "middle", "leaf"], True, {3: 300}),
            (["middle", "leaf"], False, {3: 4300}),
            (["leaf"], False, {3: 4301, 7: 20}),
        ):
            with self.subTest(names=names):
                client.command("pinContext", frames=[{"name": n} for n in names], whole=whole)
                self.assertEqual(client.counts(self.file), counts)


class Background(ServerCase):
    def test_a_compile_that_nobody_waits_for_yields_to_other_programs(self):
        self.build()
        self.stall_compiling()
        client = self.opened()
        own = os.getpriority(os.PRIO_PROCESS, client.process.pid)

        def priorities():
            for worker in children_of(client.process.pid):
                try:
                    yield os.getpriority(os.PRIO_PROCESS, int(worker))
                except ProcessLookupError:
                    continue

        self.assertTrue(poll(lambda: min(own + 10, 19) in priorities()))
        self.assertIn("1,230", client.hover(self.file, 3))
