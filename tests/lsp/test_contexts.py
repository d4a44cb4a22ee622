"""Contexts, pins, calls, the flame graph and re-aggregation."""

import json
import re
from urllib.parse import unquote

from support.profiles import contexts_of
from support.served import COUNTS, ServerCase

LINKS = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
    "experimental": {"heatlens": {"commandLinks": True}},
    "window": {"showDocument": {"support": True}},
}


def frames(*steps):
    """Each step is a name, or a name and the offset of its call."""
    pairs = (step.partition(":")[::2] for step in steps)
    return [{"name": name} | ({"offset": int(at)} if at else {}) for name, at in pairs]


def line_of(place):
    return place.get("range", place)["start"]["line"] + 1


class Views(ServerCase):
    def test_contexts(self):
        client = self.opened()
        result = client.about("heatlens/contexts", self.file, 4, limit=2)
        keys = "name", "count", "minDepth", "maxDepth"
        self.assertEqual(list(map(result.get, keys)), ["leaf", 3, 2, 3])
        self.assertEqual([context["total"] for context in result["contexts"]], [2000, 200])
        second = result["contexts"][1]
        self.assertAlmostEqual(second["share"], 200 / 2230)
        self.assertEqual(
            [(frame["name"], frame.get("offset")) for frame in second["frames"]],
            [("main", 2), ("middle", 1), ("leaf", None)],
        )
        self.assertIsNone(client.about("heatlens/contexts", self.file, 1))

    def test_calls_are_among_the_contexts_that_hold_the_whole_chain(self):
        def calls(direction, *path):
            result = client.request("heatlens/calls", {"path": path, "direction": direction})
            return [(call["name"], call["samples"], call["calls"]) for call in result["entries"]]

        client = self.server()
        self.assertEqual(calls("callees", "main"), [("leaf", 2000, 7), ("middle", 253, 1)])
        self.assertEqual(calls("callees", "main", "middle"), [("leaf", 230, 23)])
        self.assertEqual(calls("callers", "leaf"), [("main", 2000, 7), ("middle", 230, 23)])
        self.assertEqual([call[:2] for call in calls("callers", "middle", "leaf")], [("main", 230)])
        self.assertEqual(calls("callers", "main"), [])
        self.assertIn("absent", str(self.failure(calls, "callers", "absent")))

    def test_a_flat_profile_knows_its_callers_by_their_call_counts(self):
        self.profile("main:7:0\n 1: 7 leaf:7\nleaf:100:7\n 1: 100\n")
        result = self.server().request("heatlens/calls", {"path": ["leaf"], "direction": "callers"})
        self.assertEqual(
            [(call["name"], call["calls"]) for call in result["entries"]], [("main", 7)]
        )

    def test_the_flame_graph_merges_call_sites(self):
        def shape(node):
            return [(child["name"], child["value"], shape(child)) for child in node["children"]]

        self.assertEqual(
            shape(self.server().request("heatlens/flameGraph", {})),
            [("main", 2261, [("leaf", 2000, []), ("middle", 253, [("leaf", 230, [])])])],
        )

    def test_hottest(self):
        result = self.server().request("heatlens/hottest", {"limit": 2})
        self.assertEqual(
            [(entry["name"], line_of(entry["location"])) for entry in result["functions"]],
            [("leaf", 2), ("middle", 6)],
        )
        self.assertEqual(
            [(line_of(line["location"]), line["count"]) for line in result["lines"]],
            [(3, 1230), (4, 1000)],
        )

    def test_call_hierarchy_on_request(self):
        def step(direction, item):
            calls = client.request(f"callHierarchy/{direction}Calls", {"item": item})
            items = [call["from" if direction == "incoming" else "to"] for call in calls]
            sites = (sorted(map(line_of, call["fromRanges"])) for call in calls)
            return items, [(item["name"], lines) for item, lines in zip(items, sites, strict=True)]

        client = self.opened(callHierarchy=True)
        self.assertTrue(client.capabilities["callHierarchyProvider"])
        [leaf] = client.about("textDocument/prepareCallHierarchy", self.file, 2)
        (main, middle), callers = step("incoming", leaf)
        self.assertEqual(callers, [("main", [11]), ("middle", [7, 8])])
        self.assertEqual(step("incoming", middle)[1], [("main", [12])])
        self.assertEqual(step("outgoing", main)[1], [("leaf", [11]), ("middle", [12])])


class Pins(ServerCase):
    def test_another_context_can_be_chosen_under_a_pin(self):
        client = self.opened()
        client.command("pinContext", frames=frames("middle:2", "leaf"))
        self.await_counts(client, {3: 30})
        self.assertEqual(client.about("heatlens/contexts", self.file, 3)["count"], 3)
        client.answers["window/showMessageRequest"] = lambda asked: asked["actions"][0]
        client.command("showContexts", uri=self.file.as_uri(), line=2)
        self.await_counts(client, {3: 1000, 4: 1000})

    def test_only_the_counts_at_and_under_the_pin_are_shown(self):
        client = self.opened()
        for steps, whole, counts in (
            (["main:1", "leaf"], True, {3: 1000, 4: 1000}),
            (["middle:2", "leaf"], False, {3: 30}),
            (["middle", "leaf"], False, {3: 230}),
            (["middle"], False, {3: 230, 7: 20, 8: 3}),
            (["middle"], True, {}),
            (["main"], True, COUNTS),
        ):
            with self.subTest(steps=steps, whole=whole):
                client.command("pinContext", frames=frames(*steps), whole=whole)
                self.assertEqual(client.counts(self.file), counts)

    def test_every_view_obeys_the_pin_until_it_is_taken_away(self):
        client = self.opened()
        client.command("pinContext", frames=frames("middle:1", "leaf"))
        self.assertIn("middle › leaf", client.folder()["pin"]["label"])
        self.assertRegex(client.hover(self.file, 3), r"(?s)\*\*200\*\*.*pinned")
        self.assertIn("never sampled", client.hover(self.file, 4))
        self.assertIn("200", [hint["label"] for hint in client.hints(self.file)])
        self.assertEqual(client.request("heatlens/hottest", {})["lines"][0]["count"], 200)
        client.command("unpinContext")
        self.assertEqual(client.counts(self.file), COUNTS)
        self.assertNotIn("pin", client.folder())

    def test_inlined_calls_can_be_pinned(self):
        self.profile("main:11:0\n 1: leaf:1\n  1: 1\n 2: middle:10\n  1: leaf:10\n   1: 10\n")
        client = self.opened()
        client.command("pinContext", frames=frames("main:2", "middle"))
        self.assertEqual(client.counts(self.file), {3: 10})

    def test_a_bad_pin_changes_nothing(self):
        client = self.opened()
        self.assertIn(
            "absent", str(self.failure(client.command, "pinContext", frames=frames("absent")))
        )
        self.failure(client.command, "pinContext", frames=[])
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_the_links_of_a_hover_open_frames_and_pin(self):
        client = self.opened(LINKS)
        [row] = [row for row in client.hover(self.file, 3).split("\n") if "16.3%" in row]
        links = re.findall(r"\(command:heatlens\.(\w+)\?([^)]*)\)", row)
        results = [client.command(name, **json.loads(unquote(text))[0]) for name, text in links]
        self.assertEqual([line_of(location) for location in results[:-1]], [12, 7, 2])
        self.assertEqual(client.sent("window/showDocument")[0]["uri"], self.file.as_uri())
        self.assertEqual(client.counts(self.file), {3: 200})

    def test_without_links_a_menu_and_code_actions_do_it(self):
        client = self.opened()
        self.assertNotIn("command:", client.hover(self.file, 3))
        client.answers["window/showMessageRequest"] = lambda params: params["actions"][2]
        client.command("showContexts", uri=self.file.as_uri(), line=2)
        self.await_counts(client, {3: 30})
        for title, counts in ("Unpin", COUNTS), ("Pin 16.3%", {3: 200}):
            actions = client.about("textDocument/codeAction", self.file, 3)
            [action] = [action for action in actions if action["title"].startswith(title)]
            client.request("workspace/executeCommand", action["command"])
            self.assertEqual(client.counts(self.file), counts)


class Reaggregation(ServerCase):
    def merge(self, client, **argument):
        return client.command("reaggregateColdContexts", **argument)

    def test_preview_apply_and_undo(self):
        client = self.opened()
        files = sorted(self.root.iterdir())
        preview = client.request("heatlens/previewReaggregation", {"threshold": 500})
        self.assertEqual([depth["contexts"] for depth in preview["depths"][:2]], [4, 5])
        result = self.merge(client, depth=1, threshold=500)
        self.assertEqual((result["before"]["contexts"], result["after"]["contexts"]), (5, 4))
        self.assertEqual(client.counts(self.file), COUNTS)
        self.assertEqual(client.about("heatlens/contexts", self.file, 3)["count"], 2)
        self.assertEqual(client.folder()["reaggregation"]["after"], 4)

        # It starts from the profile on disk again.
        self.merge(client, depth=2, threshold=100, trim=True)
        self.assertEqual(client.counts(self.file), {3: 1200, 4: 1000})
        client.command("undoReaggregation")
        self.assertEqual(client.counts(self.file), COUNTS)
        self.assertNotIn("reaggregation", client.folder())
        self.assertEqual(sorted(self.root.iterdir()), files)

    def test_a_pin_holds_across_it(self):
        client = self.opened()
        client.command("pinContext", frames=frames("middle", "leaf"))
        self.merge(client, depth=1, threshold=100)
        self.assertEqual(client.counts(self.file), {3: 200})
        client.command("undoReaggregation")
        self.assertEqual(client.counts(self.file), {3: 230})

    def test_saving_replaces_a_file_only_on_request(self):
        client = self.server()
        self.merge(client, maxContexts=3, output="out")
        self.assertEqual(len(contexts_of((self.root / "out").read_text())), 3)
        for output in "out", "app.prof", (self.root / "app.prof").as_uri():
            self.assertIn(
                "overwrite", str(self.failure(self.merge, client, depth=1, output=output))
            )
        self.merge(client, depth=1, threshold=500, output="out", overwrite=True, format="extbinary")
        self.assertEqual(len(contexts_of(self.llvm_text("out"))), 4)

    def test_refusals_leave_the_view_as_it_is(self):
        client = self.opened()
        for argument, words in (
            ({"depth": 0}, "at least 1"),
            ({"depth": -1}, "depth"),
            ({"depth": 1, "format": "yaml"}, "format"),
            ({"depth": 1, "output": "missing/out"}, "cannot write"),
            ({"maxContexts": 1}, "losing samples"),
        ):
            self.assertIn(words, str(self.failure(self.merge, client, **argument)))
        self.assertNotIn("reaggregation", client.folder())
