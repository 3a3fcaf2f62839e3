void cache_open(void);
void add_all(int count);

int main(void) {
  cache_open();
  add_all(2);
  add_all(2);
  return 0;
}
