void pool_take_two(void);

int main(void)
{
    pool_take_two();
    return 0;
}
