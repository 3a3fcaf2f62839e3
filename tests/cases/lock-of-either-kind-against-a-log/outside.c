struct endpoint;
void poll_device(struct endpoint *endpoint) { (void)endpoint; }
