"""SARIF against the OASIS schema, which is not ours to carry: $SARIF_SCHEMA names a copy."""
import json
import os
import shutil
import unittest
from pathlib import Path

import jsonschema

import fixtures
from support import DEADLOCK, ProjectTest

SCHEMA = Path(os.environ.get("SARIF_SCHEMA", ""))


@unittest.skipUnless(SCHEMA.is_file(), "set SARIF_SCHEMA to a copy of sarif-schema-2.1.0.json")
class SchemaTest(ProjectTest):
    def validate(self, text):
        log = json.loads(text)
        schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
        jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker()).validate(log)
        return log["runs"][0]

    def test_findings_of_every_shape(self):
        run = self.validate(fixtures.render(self.root, "sarif", fixtures.varied()))
        self.assertEqual(len(run["results"]), 10)
        self.assertEqual(len(run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]), 7)

    def test_findings_that_were_tried(self):
        run = self.validate(fixtures.render(self.root, "sarif", fixtures.tried()))
        self.assertEqual([len(stack["frames"]) for result in run["results"] for stack in result.get("stacks", [])],
                         [4, 1, 1])

    def test_no_findings(self):
        self.assertEqual(self.validate(fixtures.render(self.root, "sarif", fixtures.results([])))["results"], [])

    def test_a_finding_in_the_baseline(self):
        self.project(DEADLOCK)
        self.exitlint("baseline")
        run = self.validate(self.exitlint("check", "--format", "sarif", "--baseline", "exitlint.baseline").stdout)
        self.assertEqual([result["baselineState"] for result in run["results"]], ["unchanged"])

    def test_the_bundled_example(self):
        shutil.copytree(fixtures.REPOSITORY / "examples", self.root, dirs_exist_ok=True)
        self.run_program("cmake", "-S", ".", "-B", "build")
        run = self.validate(self.exitlint("check", "--format", "sarif", status=1).stdout)
        steps = run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]
        self.assertIn("waits forever", steps[-1]["location"]["message"]["text"])
