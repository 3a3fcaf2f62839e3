void start(void);
void cancel_jobs(void);

int main(void) {
  start();
  cancel_jobs();
  return 0;
}
