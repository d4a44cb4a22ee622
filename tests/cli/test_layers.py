"""The check that keeps folders from including each other."""

from support.harness import PROJECT, Case


class Layers(Case):
    def check(self, root, status):
        return self.tool("python3", PROJECT / "scripts/lib/layers.py", root, status=status).stderr

    def test_the_project_passes(self):
        self.assertEqual(self.check(PROJECT, 0), "")

    def test_a_cycle_through_a_third_folder_fails(self):
        for folder, used in ("a", "b"), ("b", "c"), ("c", "a"):
            self.write(f"indexer/{folder}/x.h", f'#include "indexer/{used}/x.h"\n')
        self.assertIn("indexer/c/x.h includes indexer/a/", self.check(self.root, 1))

    def test_looking_upwards_fails(self):
        self.write("indexer/a/x.cpp", '#include "lsp/server/server.h"\n')
        self.assertIn("a layer above", self.check(self.root, 1))

    def test_a_front_end_that_reaches_past_the_queries_fails(self):
        self.write("cli/x.cpp", '#include "providers/hotness/cost.h"\n')
        self.assertIn("must not see", self.check(self.root, 1))

    def test_two_types_of_one_name_fail(self):
        for path in "indexer/a/x.h", "cli/y.h":
            self.write(path, "namespace heatlens {\nstruct Value {};\n}\n")
        self.assertIn("each define heatlens::Value", self.check(self.root, 1))
