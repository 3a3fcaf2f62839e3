struct Session;
Session *open_session();
void close_session(Session *);

int main() { close_session(open_session()); }
