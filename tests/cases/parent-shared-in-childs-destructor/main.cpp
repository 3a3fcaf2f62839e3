// rule: throwing-dealloc
// fails: never
// The destructor calls shared_from_this on another object, which still has its owner.
#include <memory>

struct Node : std::enable_shared_from_this<Node> {
    Node *parent = nullptr;
    long owners = 0;
    void count() { owners = shared_from_this().use_count(); }
    ~Node() {
        if (parent)
            parent->count();
    }
};

int main() {
    auto root = std::make_shared<Node>();
    Node child;
    child.parent = root.get();
}
