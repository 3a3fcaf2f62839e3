int is_threaded(void) { return 1; }
int is_verbose(void) { return 0; }
