void run_task(void);
int wait_for_all(void);

int main(void) {
  run_task();
  wait_for_all();
  return 0;
}
