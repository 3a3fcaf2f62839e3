void add_filter(int id);

static const bool added = (add_filter(7), true);
