void need_licence();

static int open_session() {
    need_licence();
    return 1;
}

thread_local int session = open_session();
