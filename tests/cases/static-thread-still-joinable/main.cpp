void start_prefetch();

int main() {
  start_prefetch();
  return 0;
}
