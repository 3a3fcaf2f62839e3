extern "C" void *handle_open();
void handle_close(void *handle);

int main() { handle_close(handle_open()); }
