struct request {
    struct handle *handle;
};

struct handle *handle_of(const struct request *request)
{
    return request->handle;
}
