struct Backend;
Backend *open_backend(bool is_remote);
void use_backend(Backend *backend);

int main()
{
    use_backend(open_backend(true));
}
