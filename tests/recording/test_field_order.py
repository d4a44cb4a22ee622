"""A better order of a struct's fields: the edit, and where it is withheld."""

import re

from support.programs import ProgramCase

ORDER = """
    #pragma once
    struct Order {
      long id;
      // Who ordered it.
      char customer[100]; /* It may
                             be empty. */
      Order *next;
      char note[80];
      int price; // In cents.
    };
    """
WALK = """
    #include <cstdio>
    #include "order.h"
    static Order orders[1 << 17];
    void describe();
    __attribute__((noinline)) long total(const Order *order, long steps) {
      long sum = 0;
      for (; steps > 0; --steps, order = order->next) sum += order->price;
      return sum;
    }
    int main(int given, char **) {
      for (unsigned at = 0; at < 1 << 17; ++at)
        orders[at].next = &orders[(at * 1664525 + 1013904223) % (1 << 17)];
      std::printf("%ld\\n", total(orders, 3000000 + given));
      describe();
    }
    """
HEADERS = "<cstddef>", "<cstdio>", "<cstring>", "<vector>", '"order.h"'
HEAD = "".join(f"#include {header}\n" for header in HEADERS)
HARMLESS = """
Order known[] = {{7, "Ada", nullptr, "gift", 250}, {}};
void describe() {
  std::vector<Order> copies(known, known + 2);
  std::memset(&copies[1], 0, sizeof(Order));
  std::printf("%ld %s %s %d\\n", copies[0].id, copies[0].customer, copies[0].note, copies[0].price);
}
"""
OBSERVING = {
    "Order first = {7};": "by position",
    'Order flat[] = {7, "Ada", nullptr, "gift", 250};': "by position",
    "long f(Order &o) { auto &[a, b, c, d, e] = o; return a; }": "by position",
    "union Any { Order order; char bytes[208]; };": "union",
    "Order *f(char *bytes) { return (Order *)bytes; }": "cast",
    "struct Batch { Order all[2]; }; char *f(Batch *b) { return (char *)b; }": "cast",
    "void f(Order *o) { std::fwrite(o, sizeof *o, 1, stdout); }": "as bytes",
    "void f(Order *o) { std::memset(&o->next, 0, 88); }": "as bytes",
    "long at = offsetof(Order, note);": "offset",
    "int broken = ;": "could not be checked",
}


class FieldOrder(ProgramCase):
    def setUp(self):
        super().setUp()
        self.source("order.h", ORDER)
        self.source("app.cpp", WALK)
        self.write("other file.cpp", HEAD + HARMLESS)
        self.compile()
        self.heatlens("record", "--", "./app")

    def compile(self):
        self.tool("g++", "-O2", "-g", "-Wall", "-Werror", "app.cpp", "other file.cpp", "-o", "app")

    def order(self):
        return self.json("fields", "Order")["types"][0]["order"]

    def test_the_patch_applies_and_keeps_the_output(self):
        before = self.tool("./app").stdout
        self.assertIn("heatlens fields Order", self.heatlens("fields").stdout)
        order = self.order()
        self.assertCountEqual(order["fields"][:2], ["next", "price"])
        self.tool("patch", "-p1", "--fuzz=0", input=order["patch"])
        header = (self.root / "order.h").read_text()
        self.assertCountEqual(header.splitlines(), self.sources["order.h"].splitlines())
        self.assertRegex(header, r"Who ordered it.\n  char customer.*\n +be empty")
        self.compile()
        self.assertEqual(self.tool("./app").stdout, before)
        self.heatlens("record", "--", "./app")
        self.assertIsNone(self.order()["patch"])

    def test_it_is_withheld_where_the_layout_can_be_seen(self):
        for use, reason in OBSERVING.items():
            with self.subTest(use):
                self.write("third.cpp", HEAD + use + "\n")
                order = self.order()
                self.assertIsNone(order["patch"])
                self.assertRegex(order["summary"], rf"{reason}.*third.cpp:6")

    def test_it_is_withheld_for_a_definition_that_is_not_plain(self):
        changes = [
            ("struct Order", "struct __attribute__((packed)) Order", "packed"),
            ("  long id;", "#if 1\n  long id;\n#endif", "one by one"),
            ("  int price;", "  int price = id;", "order in which"),
        ]
        for old, new, reason in changes:
            with self.subTest(new):
                self.write("order.h", self.sources["order.h"].replace(old, new))
                self.assertIn(reason, self.order()["summary"])

    def test_a_constructor_and_crlf_are_kept_right(self):
        made = "  Order() : id(7), next(nullptr), price(0) {}\n};"
        self.write("order.h", self.sources["order.h"].replace("};", made).replace("\n", "\r\n"))
        self.write("other file.cpp", HEAD + "void describe() {}\n")
        self.tool("git", "apply", input=self.order()["patch"])
        self.compile()
        self.assertIsNone(re.search(rb"[^\r]\n", (self.root / "order.h").read_bytes()))
