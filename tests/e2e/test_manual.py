"""The manual's links in the source tree, and the program's references to it. test_install has the installed copies."""
import json
import re

from links import broken_links, targets
from support import DEADLOCK, REPOSITORY, ProjectTest

PAGES = [page for pattern in ("*.md", "docs/**/*.md", "examples/*.md", "tests/*/*.md")
         for page in REPOSITORY.glob(pattern)]
CODE = ("analyzer", "bench", "ci", "cmake", "db", "packaging", "reports", "rules")


class Manual(ProjectTest):
    def test_the_checker_tells_broken_links_from_sound_ones(self):
        (self.scratch / "outside.md").touch()
        self.write({"docs/a.md": "# A\n## The `--x` flag, [twice](#a)\n## Same\n## Same\n```\n# Code\n```\n",
                    "b.md": """
                        [a](docs/a.md#the---x-flag-twice) [a](docs/a.md#same-1) [a](docs/) [a](https://example.invalid)
                        `calls[0](code)` [`a`](gone.md) ![a](gone.png) [two
                        lines](docs/a.md#code) [a](#same) [a](../outside.md) <img src="gone.svg">

                        [a]: docs/gone.md
                        """})
        broken = ["gone.md", "gone.png", "docs/a.md#code", "#same", "../outside.md", "gone.svg", "docs/gone.md"]
        self.assertEqual(broken_links(self.root, self.root.rglob("*.md")), [f"b.md: {target}" for target in broken])

    def test_every_link_leads_somewhere(self):
        self.assertIn(REPOSITORY / "docs/rules/exit-deadlock.md", PAGES)
        self.assertEqual(broken_links(REPOSITORY, PAGES), [])

    def test_the_readme_lists_every_page(self):
        pages = {f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md")}
        self.assertEqual(pages - set(targets(REPOSITORY / "README.md")), set())

    def test_the_pages_that_messages_and_comments_name_exist(self):
        named = {(str(file.relative_to(REPOSITORY)), page)
                 for folder in CODE for file in (REPOSITORY / folder).rglob("*") if file.is_file()
                 for page in re.findall(r"\bdocs/[a-z/-]+\.md", file.read_text(encoding="latin-1"))
                 if "__pycache__" not in file.parts}
        self.assertIn(("ci/setup", "docs/install.md"), named)
        self.assertEqual([(file, page) for file, page in sorted(named) if not (REPOSITORY / page).is_file()], [])

    def test_sarif_help_travels_without_the_manual(self):
        self.project(DEADLOCK)
        report = json.loads(self.exitlint("check", "--format", "sarif", status=1).stdout)
        for rule in report["runs"][0]["tool"]["driver"]["rules"]:
            self.write({"help.md": rule["help"]["markdown"].encode()})
            self.assertEqual(broken_links(self.root, [self.root / "help.md"]), [], rule["id"])
