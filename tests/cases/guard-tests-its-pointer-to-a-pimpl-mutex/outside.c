void *counter_new(void);
void counter_add(void *counter, int amount);

int main(void) {
  void *counter = counter_new();
  counter_add(counter, 0);
  counter_add(counter, 1);
}
