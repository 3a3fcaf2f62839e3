int leading_width(const char *format);

int main(void) { return leading_width("x"); }
