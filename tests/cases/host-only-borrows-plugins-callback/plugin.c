// rule: unload-dangling
// fails: never
// The host calls the plugin's function at once, and does not keep it.
void host_each_file(void (*visit)(const char *name));

static int count;

static void count_file(const char *name) { count++; }

void plugin_run(void) { host_each_file(count_file); }
