int runtime_set_threads(const char *text);

int main(void) { return runtime_set_threads("many") == -1 ? 0 : 1; }
