"""Every query in docs/queries.md runs, and gives the right rows on a small project."""
import json
import re

from support import REPOSITORY, ProjectTest

PROJECT = {
    "device.hpp": """\
        #include <pthread.h>
        struct Device {
            virtual void build() = 0;
            void moduleFor();
            void release();
            pthread_mutex_t mutex;
        };
        Device *openDevice();
        """,
    "device.cpp": """\
        #include "device.hpp"
        void Device::moduleFor() {
            pthread_mutex_lock(&mutex);
            build();
            pthread_mutex_unlock(&mutex);
        }
        void Device::release() {
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        }
        """,
    "opencl.cpp": """\
        #include "device.hpp"
        extern "C" int clBuildProgram(void *, unsigned, void *const *, const char *, void (*)(void *, void *), void *);
        struct OpenClDevice : Device {
            void build() override { clBuildProgram(this, 0, nullptr, "", nullptr, nullptr); }
        };
        Device *openDevice() { return new OpenClDevice; }
        """,
    "main.cpp": """\
        #include "device.hpp"
        #include <stdlib.h>
        extern void (*on_start)();
        static Device *device;
        static void stop() { device->release(); }
        struct Error { Error() {} };
        static void flush() { if (getenv("FULL")) throw Error(); }
        struct Log { ~Log() { flush(); } };

        int main(int count, char **) {
            if (count > 2)
                exit(2);
            Log log;
            on_start();
            device = openDevice();
            atexit(stop);
            device->moduleFor();
        }
        """,
    "broken.c": '#include "missing.h"\n',
}

EXPECTED = {
    "Who calls exit": [["main", "main.cpp", 12]],
    "Everything that can get to a function": [
        ["Device::moduleFor", "device.cpp", 2], ["OpenClDevice::build", "opencl.cpp", 4], ["main", "main.cpp", 10]],
    "Where virtual and pointer calls go": [["Device::moduleFor", "device.cpp", 4, "virtual", "OpenClDevice::build"]],
    "Calls with no known target": [["main", "main.cpp", 14]],
    "What the project calls outside itself": [
        ["pthread_mutex_lock", 2], ["pthread_mutex_unlock", 2], ["atexit", 1], ["clBuildProgram", 1], ["exit", 1],
        ["getenv", 1]],
    "Who takes each lock": [["Device::mutex", "Device::moduleFor", "device.cpp", 3],
                            ["Device::mutex", "Device::release", "device.cpp", 8]],
    "Calls under a lock that can exit": [
        ["Device::mutex", "Device::moduleFor", "OpenClDevice::build", "device.cpp", 4]],
    "Functions that take a lock and can exit": [["Device::moduleFor", "Device::mutex", "clBuildProgram"]],
    "What each exit handler locks or waits for": [[1, "stop", "lock", "Device::mutex"],
                                                  [1, "stop", "lock", "device->mutex"]],
    "Both halves of a deadlock at exit": [
        ["Device::mutex", "Device::moduleFor > OpenClDevice::build > clBuildProgram", "stop > Device::release"]],
    "Calls in destructors that can throw": [["Log::~Log", "main.cpp", 8, "flush", "Error"]],
    "The files with the most findings": [["device.cpp", "exit-deadlock", 1], ["main.cpp", "throwing-dealloc", 1]],
    "What keeps units from being fully analysed": [
        ["incomplete", "broken.c:1: 'missing.h' file not found; if the build generates it, build first", 1]],
}


class QueryPage(ProjectTest):
    def test_each_query_gives_its_rows(self):
        page = (REPOSITORY / "docs/queries.md").read_text()
        examples = page.split("\n## Examples\n")[1]
        queries = dict(re.findall(r"(?ms)^### ([^\n]*)\n.*?^```sql\n(.*?)^```", examples))
        self.assertEqual(len(queries), page.count("```sql"))
        self.assertEqual(list(queries), list(EXPECTED))
        self.project(PROJECT)
        for title, sql in queries.items():
            with self.subTest(title):
                rows = json.loads(self.exitlint("query", "--format", "json", sql).stdout)
                self.assertEqual([list(row.values()) for row in rows], EXPECTED[title])
