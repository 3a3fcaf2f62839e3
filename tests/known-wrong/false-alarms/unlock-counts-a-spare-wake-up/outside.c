void grow(int wanted);

int main(void) {
  for (int i = 0; i < 3; i++)
    grow(1);
  return 0;
}
