void readModule(const int *index);

int main(void) {
  int index = 0;
  readModule(&index);
  return 0;
}
