void report_fatal_error(const char *reason, int crash) __asm__("_ZN4llvm18report_fatal_errorEPKcb");

void lower(void)
{
    report_fatal_error("cannot select", 0);
}

/* Stands in for the C library's, as a bundled allocator does. */
void free(void *memory)
{
    (void)memory;
}
