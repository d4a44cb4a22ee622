"""Folders, live settings, and reloading when an input changes."""

import os
import shutil

from support.programs import block
from support.served import COUNTS, PROFILE, ServerCase, leaf_profile


def as_folder(path):
    return {"uri": path.as_uri(), "name": path.name}


class Folders(ServerCase):
    def project(self, name, count):
        self.write(f"../{name}/app.prof", leaf_profile(count))
        return self.write(f"../{name}/a.c", self.sources["a.c"]).resolve()

    def with_folders(self, *paths, capabilities=None):
        client = self.client()
        folders = list(map(as_folder, paths))
        client.request("initialize", {"workspaceFolders": folders, "capabilities": capabilities})
        client.notify("initialized", {})
        return client

    def test_each_folder_has_its_own_profile_and_pin(self):
        other = self.project("project2", 5)
        client = self.with_folders(other.parent, self.root)
        client.command("pinContext", folder=self.root.as_uri(), frames=[{"name": "middle"}])
        self.assertEqual(client.counts(other), {3: 5})
        self.assertEqual(client.counts(self.file), {3: 230, 7: 20, 8: 3})
        self.assertEqual(client.request("heatlens/flameGraph", {})["value"], 5)
        absent = {"folder": (self.root.parent / "absent").as_uri()}
        self.assertIn("absent", str(self.failure(client.request, "heatlens/hottest", absent)))

    def test_folders_come_and_go(self):
        other = self.project("other", 5)
        client = self.opened()
        event = {"added": [as_folder(other.parent)], "removed": [as_folder(self.root)]}
        client.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        self.await_counts(client, {3: 5}, other)
        folders = client.request("heatlens/status", {})["folders"]
        self.assertEqual([folder["uri"] for folder in folders], [other.parent.as_uri()])

    def test_the_innermost_folder_with_a_profile_serves_a_file(self):
        inner = self.project("project/inner", 5)
        self.profile(PROFILE)
        client = self.with_folders(self.root, inner.parent)
        self.await_counts(client, {3: 5}, inner)

    def test_opening_a_copy_of_a_file_takes_no_counts_from_the_original(self):
        self.database({"a.c": ["cc", "-c", "a.c"]})
        copies = self.project("other checkout", 5), self.write("old/a.c", self.sources["a.c"])
        client = self.server()
        for copy in copies:
            client.open(copy)
            client.heat(copy)
        self.assertEqual(client.counts(self.file), COUNTS)

    def test_a_file_that_is_opened_with_no_folder(self):
        other = self.project("other", 5)
        client = self.client()
        client.initialize(None)
        client.open(other)
        self.assertEqual(client.counts(other), {3: 5})

    def test_locations_are_spelled_as_the_client_knows_the_folder(self):
        link = self.root.with_name("a link é#%")
        link.symlink_to(self.root)
        client = self.with_folders(link)
        self.assertEqual(client.command("openFrame", name="leaf")["uri"], (link / "a.c").as_uri())
        self.assertEqual(client.counts(link / "a.c"), COUNTS)

    def test_settings_are_asked_for_each_folder(self):
        def settings(params):
            is_ours = params["items"][0]["scopeUri"] == self.root.as_uri()
            return [{"profile": name} if is_ours else {}]

        other = self.project("other", 5)
        client = self.with_folders(
            self.root, other.parent, capabilities={"workspace": {"configuration": True}}
        )
        client.answers["workspace/configuration"] = settings
        for name, count in ("first", 1), ("second", 2):
            self.write(name, leaf_profile(count))
            client.notify("workspace/didChangeConfiguration", {"settings": None})
            self.await_counts(client, {3: count})
        self.assertEqual(client.counts(other), {3: 5})


class Settings(ServerCase):
    def push(self, client, **settings):
        client.notify("workspace/didChangeConfiguration", {"settings": {"heatlens": settings}})

    def test_settings_override_the_file_and_can_be_taken_back(self):
        for count, name in enumerate(["stored", "initial", "pushed"], 1):
            self.write(name, leaf_profile(count))
        self.write(".heatlens.yaml", "profile: stored\n")
        self.assertEqual(self.opened().counts(self.file), {3: 1})
        client = self.opened(profile="initial")
        self.assertEqual(client.counts(self.file), {3: 2})
        self.push(client, profile="pushed")
        self.await_counts(client, {3: 3})
        self.push(client, profile="")
        self.await_counts(client, {3: 2})

    def test_hints_and_lenses_can_be_turned_off(self):
        client = self.opened()
        self.push(client, inlayHints=False, codeLens=False)
        self.assertEqual(client.hints(self.file), [])
        self.assertEqual(client.about("textDocument/codeLens", self.file), [])
        self.assertIn("1,230", client.hover(self.file, 3))

    def test_a_setting_of_the_wrong_type_is_reported_and_ignored(self):
        client = self.opened(profile=7)
        self.assertEqual(client.counts(self.file), COUNTS)
        self.assertIn("'profile'", client.folder()["problems"][0]["message"])

    def test_the_status_tells_what_was_chosen_and_what_else_there_is(self):
        self.build()
        other = self.write("old/other.prof", leaf_profile(1))
        client = self.opened(profile="app.prof")
        client.until(lambda: str(other) in client.folder()["profile"]["candidates"])
        folder = client.folder()
        self.assertEqual(folder["profile"]["origin"], "the settings")
        self.assertEqual(folder["binary"]["path"], str(self.root / "app"))
        self.assertEqual((folder["summary"]["contexts"], folder["summary"]["functions"]), (5, 3))


class Reloading(ServerCase):
    def test_a_found_profile_stays_the_choice_while_it_is_written_again(self):
        os.utime(self.write("old.prof", leaf_profile(1)), (1, 1))
        client = self.opened()
        client.messages.clear()
        self.write("app.prof", "")
        client.wait(lambda: client.sent("heatlens/heatChanged"))
        self.assertEqual(client.counts(self.file), COUNTS)
        self.write("app.prof", leaf_profile(5))
        self.await_counts(client, {3: 5})

    def test_a_profile_that_changes_breaks_and_is_mended(self):
        client = self.opened(profile="app.prof")
        self.write("app.prof", leaf_profile(5))
        self.await_counts(client, {3: 5})
        self.write("app.prof", "leaf:5:0\noops\n")
        self.assertIn("app.prof:2:", client.folder("error")["problems"][0]["message"])
        self.assertEqual(client.counts(self.file), {3: 5})
        self.write("new", leaf_profile(6)).replace(self.root / "app.prof")
        self.await_counts(client, {3: 6})

    def test_the_first_profile_appears(self):
        (self.root / "app.prof").unlink()
        client = self.opened()
        self.assertIn("llvm-profgen", client.folder("noProfile")["problems"][0]["fix"])
        self.write("perf/app.prof", leaf_profile(5))
        self.await_counts(client, {3: 5})

    def test_a_settings_file_appears_and_its_link_is_moved(self):
        client = self.opened()
        link = self.root / "latest"
        for count in 1, 2:
            link.unlink(missing_ok=True)
            link.symlink_to(self.write(f"run{count}", leaf_profile(count)))
            if count == 1:
                self.write(".heatlens.yaml", "profile: latest\n")
            self.await_counts(client, {3: count})

    def test_a_binary_that_is_rebuilt(self):
        self.build("-Dleaf=renamed")
        client = self.opened(binary="app")
        self.assertNotIn(3, client.counts(self.file))
        self.build()
        self.await_counts(client, COUNTS)

    def test_a_compile_database_that_appears(self):
        self.write("a.c", self.sources["a.c"].replace("void leaf", "void NAME"))
        client = self.opened()
        self.assertNotIn(3, client.counts(self.file))
        self.database({"a.c": ["cc", "-DNAME=leaf", "-c", "a.c"]}, "build")
        self.await_counts(client, COUNTS)

    def test_a_compile_database_that_changes(self):
        self.database({"a.c": ["cc", "-Dleaf=renamed", "-c", "a.c"]})
        client = self.opened()
        self.assertNotIn(3, client.counts(self.file))
        self.database({"a.c": ["cc", "-c", "a.c"]})
        self.await_counts(client, COUNTS)

    def test_the_command_looks_for_inputs_again(self):
        client = self.opened()
        self.write("newer.prof", leaf_profile(5))
        client.command("reload")
        self.await_counts(client, {3: 5})

    def test_edits_and_the_pin_outlast_a_reload(self):
        client = self.opened()
        client.edit(self.file, (1, 0), (1, 0), "\n")
        client.command("pinContext", frames=[{"name": "middle"}])
        self.write("app.prof", "[other:1 @ leaf]:9:0\n 1: 9\n[middle:1 @ leaf]:4:0\n 1: 4\n")
        self.await_counts(client, {4: 4})
        self.write("app.prof", leaf_profile(5))
        self.await_counts(client, {4: 5})
        self.assertNotIn("pin", client.folder())

    def test_an_exported_index_that_is_overwritten_in_place(self):
        self.heatlens("index", "-o", "shared")
        self.heatlens("index", "--profile", self.write("next", leaf_profile(5)), "-o", "update")
        client = self.opened(profile="shared")
        self.write("shared", "")
        self.assertEqual(client.request("heatlens/flameGraph", {})["value"], 2261)
        shutil.copyfile(self.root / "update", self.root / "shared")
        self.await_counts(client, {3: 5})

    def test_everything_vanishes_and_returns(self):
        client = self.opened()
        moved = self.root.rename(self.root.with_name("moved"))
        shutil.rmtree(self.cache)
        client.folder("noProfile")
        self.assertEqual(client.hover(self.file, 3), "")
        moved.rename(self.root)
        self.await_counts(client, COUNTS)

    def test_a_damaged_index_in_the_cache_is_rebuilt(self):
        self.write("app.prof", block(PROFILE) + "".join(f"[g{n}]:1:0\n 1: 1\n" for n in range(999)))
        self.heatlens("index")
        [entry] = self.cache.iterdir()
        content = bytearray(entry.read_bytes())
        content[100] ^= 1
        entry.write_bytes(content)
        self.await_counts(self.opened(), COUNTS)

    def test_the_cache_is_deleted_under_it(self):
        client = self.server()
        client.folder()
        shutil.rmtree(self.cache)
        self.assertEqual(client.counts(self.file), COUNTS)
