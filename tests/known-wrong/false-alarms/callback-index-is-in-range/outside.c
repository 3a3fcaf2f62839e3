int channel_count(void) { return 2; }

void each_channel(void (*visit)(void *, int), void *data) {
  for (int channel = 0; channel < channel_count(); channel++)
    visit(data, channel);
}
