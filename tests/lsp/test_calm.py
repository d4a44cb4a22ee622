"""What is shown is short, and is said once."""

from support.served import ServerCase


class Lenses(ServerCase):
    def lenses(self, client):
        return {
            lens["range"]["start"]["line"] + 1: lens["command"]["title"]
            for lens in client.about("textDocument/codeLens", self.file)
            if lens["command"]["command"] == "heatlens.showContexts"
        }

    def test_a_cold_function_has_only_an_action(self):
        self.profile("leaf:9990:0\n 1: 9990\nmiddle:10:0\n 1: 10\n")
        client = self.opened()
        self.assertEqual(self.lenses(client), {2: "99.9% self"})
        actions = client.about("textDocument/codeAction", self.file, 7)
        self.assertIn("Calling contexts: 0.1% self", [action["title"] for action in actions])

    def test_a_function_whose_time_is_all_inlined_has_no_share_of_its_own(self):
        self.profile("leaf:100:0\n 1: _ZSt4sortv:100\n  1: 100\n")
        client = self.opened()
        self.assertEqual(self.lenses(client), {2: "100.0% with inlined code"})
        self.assertNotIn("self", client.hover(self.file, 2))

    def test_a_lens_with_all_its_parts_leaves_room_for_the_table(self):
        def profile(count):
            return (
                f"[main:2 @ middle]:{count}:0\n 1: {count}\n"
                f"[other:1 @ main:2 @ middle]:{count}:0\n 1: {count}\n"
                "[main:2 @ middle:1 @ leaf]:20000:0\n 1: 20000\n[main]:90000:0\n 1: 90000\n"
            )

        self.write("base", profile(90000))
        self.profile(profile(9000))
        lens = self.lenses(self.opened(base="base"))[6]
        self.assertRegex(lens, "share · .*with calls")
        self.assertLessEqual(len(lens + " | instruction table"), 80)


class Terminal(ServerCase):
    def headings(self):
        return self.heatlens("top").stdout.split("\n")[0].split()[1:-1]

    def test_top_leaves_out_a_column_that_repeats_its_neighbour(self):
        self.assertEqual(self.headings(), ["self", "inclusive"])
        self.profile("main:11:0\n 1: 1\n 2: leaf:10\n  1: 10\n")
        self.assertEqual(self.headings(), ["self", "total"])
        self.profile("leaf:10:0\n 1: 10\n")
        self.assertEqual(self.headings(), ["self"])

    def test_a_warning_is_given_once(self):
        self.write(".heatlens.yaml", "profil: x\nprofil: y\n")
        self.assertEqual(self.heatlens("annotate", "a.c").stderr.count("unknown key"), 1)


class Loading(ServerCase):
    def test_a_client_that_can_refresh_gets_its_answer_while_the_heat_is_loading(self):
        release = self.stall_compiling()
        client = self.server({"workspace": {"codeLens": {"refreshSupport": True}}})
        client.open(self.file)
        asked = {"textDocument": {"uri": self.file.as_uri()}}
        # A hover waits for the heat, and would be answered first if the lenses waited too.
        hover = client.start(
            "textDocument/hover", {**asked, "position": {"line": 2, "character": 0}}
        )
        self.assertEqual(client.request("textDocument/codeLens", asked), [])
        self.assertNotIn(hover, client.replies)
        release()
        self.assertTrue(client.until(lambda: client.request("textDocument/codeLens", asked)))
