"""SARIF against the OASIS schema, which is not ours to carry: $SARIF_SCHEMA names a copy."""
import json
import os
import tempfile
import unittest
from pathlib import Path

import jsonschema

import fixtures

SCHEMA = Path(os.environ.get("SARIF_SCHEMA", fixtures.REPOSITORY.parent / "shared" / "sarif-schema-2.1.0.json"))


@unittest.skipUnless(SCHEMA.is_file(), "set SARIF_SCHEMA to a copy of sarif-schema-2.1.0.json")
class SchemaTest(unittest.TestCase):
    def validate(self, stored):
        with tempfile.TemporaryDirectory() as folder:
            log = json.loads(fixtures.render(Path(folder), "sarif", stored))
        schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
        jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker()).validate(log)
        return log["runs"][0]

    def test_findings_of_every_shape(self):
        run = self.validate(fixtures.varied())
        self.assertEqual(len(run["results"]), 10)
        self.assertEqual(len(run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]), 7)

    def test_no_findings(self):
        self.assertEqual(self.validate(fixtures.results([]))["results"], [])
