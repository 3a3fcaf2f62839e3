"""A service calls a finding fixed when a report lacks it, so its formats keep the findings of the baseline."""
import json

from gating import GateTest, deadlock


class Accepted(GateTest):
    def setUp(self):
        super().setUp()
        self.make_step_exit()
        self.adopt_baseline()
        self.append("work.c", deadlock("fresh"))

    def output(self, command, name, *words):
        return json.loads(self.exitlint(command, "--format", name, *words, status=1).stdout)

    def results(self, command, *words):
        return self.output(command, "sarif", *words)["runs"][0]["results"]

    def test_sarif_marks_them_and_keeps_their_fingerprints(self):
        plain = self.results("check", "--no-baseline")
        self.assertFalse(any("baselineState" in result or "suppressions" in result for result in plain))
        for command in ("check", "report"):
            results = self.results(command)
            self.assertEqual([(result["baselineState"], len(result["suppressions"])) for result in results],
                             [("new", 0), ("unchanged", 1)])
            self.assertCountEqual([result["partialFingerprints"] for result in results],
                                  [result["partialFingerprints"] for result in plain])

    def test_githubs_fingerprint_survives_a_move_and_other_line_endings(self):
        def hashes():
            return [result["partialFingerprints"]["primaryLocationLineHash"] for result in self.results("check")]

        before = hashes()
        self.write({"work.c": b"\r\n" + (self.root / "work.c").read_bytes().replace(b"\n", b" \r\n")})
        self.assertEqual(hashes(), before)
        self.assertEqual(len(set(before)), 2)

    def test_code_quality_keeps_them_at_the_lowest_severity(self):
        entries = self.output("check", "gitlab")
        self.assertEqual([(entry["severity"], entry["description"].startswith("Accepted")) for entry in entries],
                         [("critical", False), ("info", True)])
        self.assertCountEqual([entry["fingerprint"] for entry in entries],
                              [entry["fingerprint"] for entry in self.output("check", "gitlab", "--no-baseline")])
