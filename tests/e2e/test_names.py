"""A path with every awkward character goes from git and the compile database into each format unharmed."""
import json
import re
import urllib.parse

from support import EXITING_LOG, POOL, RETURNING_LOG, ProjectTest

FOLDER = "a,b: 100%25 \"q\" 'r' \u00e9\u65e5</script>"
LOG = f"{FOLDER}/log.c"


class AwkwardNames(ProjectTest):
    def setUp(self):
        super().setUp()
        self.project({f"{FOLDER}/pool.c": POOL, LOG: RETURNING_LOG})
        self.commit()
        self.write({LOG: EXITING_LOG})

    def output(self, name):
        return self.exitlint("check", "--strict", "--changed-since", "HEAD", "--format", name, status=1).stdout

    def test_each_format(self):
        self.assertTrue(self.output("text").startswith(f"{FOLDER}/pool.c:14:9: error"))
        self.assertEqual(json.loads(self.output("json"))["findings"][0]["location"]["file"], f"{FOLDER}/pool.c")
        self.assertEqual(json.loads(self.output("gitlab"))[0]["location"]["path"], LOG)

        place = json.loads(self.output("sarif"))["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
        self.assertRegex(place["artifactLocation"]["uri"], r"^[!-~]+$")
        self.assertEqual(urllib.parse.unquote(place["artifactLocation"]["uri"]), LOG)

        annotated = re.match(r"::error file=([^,:]+),line=7,", self.output("github"))[1]
        self.assertEqual(urllib.parse.unquote(annotated), LOG)

        data = re.search(r'id="data">(.*?)</script', self.output("html"), re.S | re.I)[1]
        self.assertIn(LOG, [file["path"] for file in json.loads(data)["files"]])

    def test_the_staged_content_and_the_baseline(self):
        self.git("add", "-A")
        self.exitlint("baseline")
        self.write({LOG: RETURNING_LOG})
        self.assertEqual(len(self.findings("--staged", status=1)), 1)
        self.assertIn("1 in the baseline", self.exitlint("check", "--staged", "--baseline", "exitlint.baseline").stdout)
