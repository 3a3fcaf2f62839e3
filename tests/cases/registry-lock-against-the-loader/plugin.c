void register_plugin(void);

__attribute__((constructor)) static void load(void) { register_plugin(); }
