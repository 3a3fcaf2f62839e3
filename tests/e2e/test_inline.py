"""A C header's static inline function is analysed wherever it can run."""
from support import ProjectTest

HEADER = """\
#include <pthread.h>
extern pthread_mutex_t mutex;
static inline void take(void) { pthread_mutex_lock(&mutex); }
%s static inline void twice(void *unused) { take(); take(); }
"""
FINDING = [("self-deadlock", "lock.h", 4)]


class StaticInline(ProjectTest):
    def found(self, source, before=""):
        self.project({"lock.h": HEADER % before, "main.c": '#include "lock.h"\n' + source})
        return self.findings()

    def test_it_is_analysed_however_it_is_used(self):
        for source in ("void f(void) { twice(0); }",
                       "void (*table[])(void *) = {twice}; void f(void) {}",
                       "void keep(void (*)(void *)); void f(void) { keep(twice); }",
                       "void f(void) { __attribute__((cleanup(twice))) int x; }",
                       'void other(void *) __attribute__((alias("twice"))); void f(void) {}',
                       "static inline void own(void) { twice(0); } void f(void) {}"):
            with self.subTest(source):
                self.assertEqual(self.found(source), FINDING)

    def test_a_constructor_needs_no_use(self):
        self.assertEqual(self.found("void f(void) {}", "__attribute__((constructor))"), FINDING)

    def test_one_that_is_never_compiled_has_no_finding(self):
        self.assertEqual(self.found("void f(void) { take(); }"), [])

    def test_a_source_of_only_includes_checks_them_all(self):
        self.assertEqual(self.found(""), FINDING)

    def test_a_suppression_in_an_unused_one_still_matches(self):
        self.assertEqual(self.found("void f(void) {}", "/* exitlint-ignore self-deadlock: known */"), [])
