struct Window {
  int low, high, fd;
  void commit();
  ~Window();
};
Window *open_window(int size);

int main() { delete open_window(-1); }
