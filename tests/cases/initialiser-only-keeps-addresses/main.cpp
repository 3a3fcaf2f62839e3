// rule: init-order
// fails: never
// The initialisers take the address of another file's static in several ways, and only main goes through it.
#include <functional>
#include <memory>
#include <string>
#include <vector>

extern std::string name;

struct Label {
  explicit Label(const std::string &text) : text(&text) {}
  const std::string *text;
};

static std::string &get_name() { return name; }

static Label label(name);
static std::string &alias = get_name();
static std::vector<std::string *> names = {&name};
static auto wrapped = std::ref(name);
static auto owned = std::make_unique<Label>(name);
static std::function<unsigned long()> later = [] { return name.size(); };

int main() {
  return *label.text == alias && *names[0] == wrapped.get() && owned->text->size() == later() ? 0 : 1;
}
