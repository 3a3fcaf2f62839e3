int capacity()
{
    return 4;
}
