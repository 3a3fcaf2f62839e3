"""Summaries are kept between runs. They save work, and never change a finding."""
import json
import os
import random
import re
import shutil
import sys

from indexing import DATABASE, DEADLOCK_FINDINGS, IndexTest
from support import DEADLOCK, EXITING_LOG, REPOSITORY, RETURNING_LOG

sys.path.append(str(REPOSITORY / "tests/oracle"))
from generate import Generator  # noqa: E402
from render import render  # noqa: E402

SEED = int(os.environ.get("EXITLINT_SEED", "1"))
STEPS = int(os.environ.get("EXITLINT_STEPS", "8"))


class SummaryTest(IndexTest):
    def counts(self, *words):
        """How many summaries a check computes, and how many it reuses."""
        text = self.exitlint("check", "--timings", "--fail-level", "off", *words).stderr
        return tuple(map(int, re.search(r"Summaries: computed (\d+), reused (\d+)", text).groups()))


class WhatIsComputed(SummaryTest):
    def setUp(self):
        super().setUp()
        self.project(DEADLOCK)
        self.total, reused = self.counts()
        self.assertEqual(reused, 0)

    def move_log(self, lines=1):
        self.write({"log.c": "\n" * lines + EXITING_LOG})

    def searches(self) -> tuple[int, ...]:
        """How many searches the second look of a check replays, and how many it reuses."""
        text = self.exitlint("check", "--timings", "--fail-level", "off").stderr
        return tuple(map(int, re.search(r"second look: replayed (\d+), reused (\d+)", text).groups()))

    def test_no_replay_for_an_edit_beside_the_way_and_some_for_one_on_it(self) -> None:
        self.write({"log.c": "int beside(void) { return 1; }\n" + EXITING_LOG})
        replayed, reused = self.searches()
        self.assertEqual(replayed, 0)
        self.assertGreater(reused, 0)
        self.assertEqual(self.report(), self.report("--db", "cold.db"))
        self.write({"log.c": re.sub(r"exit\(\w+\)", "exit(42)", EXITING_LOG)})
        self.assertGreater(self.searches()[0], 0)
        self.assertEqual(self.report(), self.report("--db", "colder.db"))

    def test_nothing_for_a_function_that_moved_and_its_new_place_is_reported(self):
        self.move_log(20)
        self.assertEqual(self.counts(), (0, self.total))
        self.assertIn("log.c:27", self.exitlint("check", status=1).stdout)

    def test_the_callers_of_a_function_that_now_returns(self):
        self.write({"log.c": RETURNING_LOG})
        computed, reused = self.counts()
        self.assertGreater(computed, 0)
        self.assertGreater(reused, 0)
        self.assertEqual(self.findings(), [])

    def test_nothing_for_other_rules(self):
        self.assertEqual(self.counts("--rule", "-lock-leak"), (0, self.total))

    def test_everything_for_a_new_model(self):
        self.write({".exitlint.yml": "version: 1\nmodels:\n  - match: realloc\n    exits: exit\n"})
        self.assertEqual(self.counts()[1], 0)
        self.assertEqual(self.report(), self.report("--db", "cold.db"))

    def test_as_little_in_another_checkout_folder(self):
        self.root = shutil.move(self.root, self.scratch / "elsewhere")
        self.write_database(DEADLOCK)
        self.move_log()
        self.assertEqual(self.counts(), (0, self.total))

    def test_everything_after_damage_and_no_unit_is_parsed_for_it(self):
        for lines, damage in enumerate(["UPDATE summaries SET data = zeroblob(length(data))", "DELETE FROM summaries",
                                        "UPDATE summaries SET id = id + 1000000",
                                        "UPDATE summaries SET data = substr(data, 1, 100)",
                                        "UPDATE meta SET value = -1 WHERE name = 'summaries_size'"], 1):
            self.query(damage)
            self.move_log(lines)
            self.assertEqual(self.index().parsed, 1)
            self.assertEqual(self.counts(), (self.total, 0))
            self.assertEqual(self.findings(), DEADLOCK_FINDINGS)
        self.assertFalse((self.root / f"{DATABASE}.corrupt").exists())


class RandomEdits(SummaryTest):
    """The oracle's programs, in which one function after the other gets a new body or moves to the other file."""

    def write_program(self, program):
        self.project(render(program), ["-D_GNU_SOURCE"])

    @staticmethod
    def edit(generator, choices):
        functions = generator.program.functions
        index = choices.randrange(len(functions))
        if choices.random() < 0.2:
            functions[index].file ^= 1
        else:
            generator.callees = [function.name for function in functions if function is not functions[index]]
            functions[index].body = generator.block(0, [])

    def test_each_run_finds_what_a_cold_one_finds(self):
        choices = random.Random(SEED)
        seen = set()
        reused = 0
        for seed in choices.sample(range(1000), 4):
            generator = Generator(seed)
            generator.generate()
            for step in range(STEPS):
                self.edit(generator, choices)
                self.write_program(generator.program)
                reused += self.counts("--rule", "all")[1]
                cold = self.report("--db", f"cold{seed}-{step}.db")
                self.assertEqual(self.report(), cold, f"step {step} of program {seed}")
                seen.add(json.dumps(json.loads(cold)["findings"]))
        self.assertGreater(len(seen), STEPS)
        self.assertGreater(reused, STEPS)
