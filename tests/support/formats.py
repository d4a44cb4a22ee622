"""What the tests of profile formats share."""

from .harness import Case


class FormatCase(Case):
    def convert(self, profile, form, output):
        """Returns what was lost, as one string."""
        result = self.json("convert", "--profile", profile, "--format", form, "-o", output)
        return "\n".join(result["losses"])

    def text_of(self, content):
        """What heatlens reads in a file with this content."""
        self.write("input", content)
        return self.heatlens("convert", "--profile", "input", "--format", "text", "-o", "-").stdout

    def refusal(self, content):
        self.write("input", content)
        return self.error("top", "--profile", "input")

    def llvm_write(self, source, output, *flags):
        self.tool("llvm-profdata-22", "merge", "--sample", *flags, source, "-o", output)
        return (self.root / output).read_bytes()
