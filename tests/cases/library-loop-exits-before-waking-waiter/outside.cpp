void run_loop();

int main() { run_loop(); }
