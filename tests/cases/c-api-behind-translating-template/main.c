int device_id(unsigned index, int *id);
int device_reset(void);

int main(void) {
  int id;
  return device_id(3, &id) == -2 && device_reset() == -1 ? 0 : 1;
}
