// rule: unchecked-lookup
// fails: crash
// A fold asks isa about its left operand, and casts the right one without a test. The fix asks about both.
namespace llvm {
struct Value {
  int kind;
};
struct Constant : Value {
  int number;
};
template <class To, class From> bool isa(const From &value) { return value->kind == 1; }
template <class To> To *dyn_cast(Value *value) { return value->kind == 1 ? static_cast<To *>(value) : nullptr; }
} // namespace llvm

using namespace llvm;

static int fold(Value *left, Value *right) {
#ifdef FIXED
  if (!isa<Constant>(left) || !isa<Constant>(right)) return 0;
#else
  if (!isa<Constant>(left)) return 0;
#endif
  int sum = dyn_cast<Constant>(left)->number;
  return sum + dyn_cast<Constant>(right)->number; // HERE
}

int main(int argc, char **) {
  Constant two{{argc}, 2};
  Value argument{argc - 1};
  return fold(&two, &argument);
}
