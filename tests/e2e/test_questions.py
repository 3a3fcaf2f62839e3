"""`exitlint why`, `handlers` and `explain`."""
import json
import re

from support import DEADLOCK, REPOSITORY, ProjectTest


class Questions(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)

    def test_why_gives_the_path_to_exit_and_the_locks(self):
        answer = self.exitlint("why", "pool_grow").stdout
        self.assertRegex(answer, r"(?s)pool\.c:14.*log\.c:7.*exit")
        self.assertRegex(answer, r"\n  locks  pool\.c:11 +locks 'pool_lock'")
        self.assertNotIn("log.c", self.exitlint("why", "pool_close").stdout)

    def test_why_gives_the_path_to_a_throw(self):
        self.project({"a.cpp": "struct Full {};\nvoid add() { throw Full(); }\nvoid fill() { add(); }\n"
                               "void safe() { try { fill(); } catch (Full &) {} }\n"})
        self.assertRegex(self.exitlint("why", "fill").stdout, r"(?s)can throw Full.*a\.cpp:3 +calls add.*a\.cpp:2")
        self.assertIn("throws nothing known", self.exitlint("why", "safe").stdout)

    def test_why_takes_files_and_flags(self):
        self.assertIn("log.c:7", self.exitlint("why", "log_failure", "log.c", "--").stdout)

    def test_why_offers_near_names(self):
        self.assertIn("pool_grow", self.exitlint("why", "pool_gro", status=2).stderr)
        self.assertIn("name one function", self.exitlint("why", status=2).stderr)

    def test_an_answer_admits_to_code_that_was_not_understood(self):
        self.project({**DEADLOCK, "broken.c": '#include "generated.h"\n'})
        for words in (["why", "pool_close"], ["handlers"]):
            done = self.exitlint(*words)
            self.assertEqual((done.stdout + done.stderr).count("generated.h"), 1)
            self.exitlint(*words, "--strict", status=2)

    def test_handlers_are_in_run_order_with_their_locks(self):
        self.project({**DEADLOCK, "a.c": "void use(void);\n__attribute__((destructor)) void at_end(void) { use(); }\n"})
        self.assertRegex(self.exitlint("handlers").stdout, r"(?s)pool_close.*pool_lock.*at_end")

    def test_a_question_leaves_the_last_check_for_report(self):
        checked = self.exitlint("check", "--rule", "-all").stdout
        reported = self.exitlint("report").stdout
        self.assertIn("No findings", checked)
        self.exitlint("handlers")
        self.exitlint("why", "main")
        self.assertEqual(self.exitlint("report").stdout, reported)

    def test_the_manuals_table_of_rules_is_the_list_of_explain(self):
        listed = [line.split(maxsplit=2) for line in self.exitlint("explain").stdout.splitlines()]
        rows = [f"| [`{rule}`](rules/{rule}.md) | {level} | {summary} |" for rule, level, summary in listed]
        page = (REPOSITORY / "docs/rules.md").read_text()
        self.assertEqual([line for line in page.splitlines() if line.startswith("| [")], rows)

    def test_explain_prints_each_rules_page(self):
        rules = [line.split()[0] for line in self.exitlint("explain").stdout.splitlines()]
        self.assertCountEqual(rules, [page.stem for page in (REPOSITORY / "docs/rules").glob("*-*.md")])
        driver = json.loads(self.exitlint("check", "--format", "sarif", status=1).stdout)["runs"][0]["tool"]["driver"]
        in_sarif = {rule["id"]: rule["help"]["markdown"] for rule in driver["rules"]}
        summaries = {rule["id"]: rule["shortDescription"]["text"] for rule in driver["rules"]}
        for rule in rules:
            page = (REPOSITORY / "docs/rules" / f"{rule}.md").read_text()
            self.assertEqual(self.exitlint("explain", rule).stdout, page)
            self.assertEqual(in_sarif[rule], re.sub(r"\[([^][]+)\]\([\w./#-]+\)", r"\1", page))
            self.assertTrue(page.startswith(f"# {rule}\n\n{summaries[rule]}\n"), rule)
        self.assertIn("no rule 'deadlock'", self.exitlint("explain", "deadlock", status=2).stderr)
