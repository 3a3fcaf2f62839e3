"""The graph's views show the code of the last check, however the database came to it, or else nothing."""
import shutil

from support import CLEAN, DEADLOCK, EXITING_LOG, POOL, RETURNING_LOG
from viewing import DATABASE, ViewTest

VIEWS = ("nodes", "edges", "lock_sites", "held_calls", "exit_handlers", "effects")


class CurrentViews(ViewTest):
    def graph(self, database=DATABASE):
        return {view: self.rows(f"SELECT * FROM {view}", database) for view in VIEWS}

    def assert_as_cold(self):
        shutil.rmtree(self.scratch / "cold", ignore_errors=True)
        self.check(words=["-j1", "--db", "../cold/facts.db"])
        self.assertEqual(self.graph(), self.graph("../cold/facts.db"))
        self.assertEqual(self.rows("SELECT * FROM graph_state"), [(1, 1)])

    def assert_empty(self):
        self.assertEqual(self.graph(), {view: [] for view in VIEWS})
        self.assertEqual(self.rows("SELECT is_current FROM graph_state"), [(0,)])

    def exiting(self):
        return self.rows("SELECT function FROM effects WHERE kind = 'exit' ORDER BY 1")

    def test_each_edit_leaves_what_a_cold_run_gives(self):
        self.check(CLEAN, words=["-j2"])
        self.assertEqual(self.exiting(), [])
        edits = [{"log.c": EXITING_LOG}, {"pool.c": "\n\n" + POOL}, {"pool.c": POOL.replace("pool_lock", "big_lock")},
                 {"pool.c": POOL.replace("pool_close", "shut").replace("pthread_mutex_lock", "pthread_mutex_trylock")},
                 {"log.c": RETURNING_LOG, ".exitlint.yml": "models:\n  - match: realloc\n    exits: exit\n"}]
        for edit in edits:
            before = self.graph()
            self.write(edit)
            self.check()
            self.assertNotEqual(self.graph(), before)
            self.assert_as_cold()
        self.write_database(["log.c"])
        self.check()
        self.assert_as_cold()

    def test_an_edit_writes_only_the_rows_that_it_changes(self):
        self.check(DEADLOCK)
        self.rows("CREATE TABLE written (caller)")
        self.rows("CREATE TRIGGER spy AFTER INSERT ON graph_calls BEGIN INSERT INTO written VALUES (new.caller); END")
        self.write({"log.c": "\n" + EXITING_LOG})
        self.check()
        self.assertEqual(self.rows("SELECT DISTINCT name FROM written JOIN nodes ON id = caller"), [("log_failure",)])

    def test_they_are_empty_while_the_facts_are_newer(self):
        self.check(CLEAN)
        before = self.graph()
        self.exitlint("index")
        self.assertEqual(self.graph(), before)
        self.write({"log.c": EXITING_LOG})
        self.exitlint("index")
        self.assert_empty()
        self.write({"log.c": RETURNING_LOG})
        self.check()
        self.assertEqual(self.graph(), before)

    def test_a_spent_budget_shows_no_old_code(self):
        self.check(CLEAN)
        lockers = "".join(f"void f{i}(pthread_mutex_t *m) {{ pthread_mutex_lock(m); pthread_mutex_unlock(m); }}\n"
                          for i in range(1000))
        self.write({"log.c": EXITING_LOG + "#include <pthread.h>\n" + lockers})
        self.exitlint("check", "--time-budget", "1e-9")
        self.assertEqual(self.rows("SELECT is_complete FROM graph_state"), [(0,)])
        self.assertEqual(self.rows("SELECT * FROM nodes WHERE file = 'log.c'"), [])
        self.exitlint("index")
        self.assertIn("before the rules ended", self.exitlint("check", "--time-budget", "1e-9").stderr)
        self.assert_empty()
        self.check()
        self.assert_as_cold()

    def test_the_choice_of_rules_changes_no_row(self):
        self.check(DEADLOCK)
        before = self.graph()
        for rule in ("all", "init-order"):
            self.check(words=["--rule", rule])
            self.assertEqual(self.graph(), before)

    def test_a_change_shows_its_own_side_and_never_the_base(self):
        self.project(CLEAN)
        self.commit()
        self.write({"log.c": EXITING_LOG})
        self.git("add", "-A")
        self.write({"log.c": RETURNING_LOG})
        self.check(words=["--staged"])
        self.assertEqual(self.exiting(), [("log_failure",), ("main",), ("pool_grow",)])
        self.check()
        self.assertEqual(self.exiting(), [])
        self.write({"log.c": EXITING_LOG})
        self.check(words=["--changed-since", "HEAD"])
        self.assert_as_cold()

    def test_merged_shards_give_them_at_the_next_check(self):
        self.project(DEADLOCK)
        for k in (1, 2):
            self.exitlint("index", "--shard", f"{k}/2", "--db", f"shard{k}.db")
        self.exitlint("merge", "shard1.db", "shard2.db")
        self.assert_empty()
        self.check()
        self.assert_as_cold()

    def test_damaged_digests_only_cost_a_rewrite(self):
        self.check(CLEAN)
        self.rows("UPDATE graph_digests SET data = substr(data, 17)")
        self.write({"log.c": "\n" + EXITING_LOG})
        self.check()
        self.assert_as_cold()
