struct counter *counter_new(int left);
int count_down(struct counter *counter);

int main(void) {
  struct counter *counter = counter_new(2);
  count_down(counter);
  count_down(counter);
  return 0;
}
