int load_library(void);
void open_library(void);

int main(void) {
  if (load_library() == 0)
    open_library();
}
