int compile(int module);

int driver_build(int module)
{
    return compile(module);
}
