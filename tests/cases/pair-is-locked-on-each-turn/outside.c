struct subscription;
void deliver(struct subscription *subscription) { (void)subscription; }
