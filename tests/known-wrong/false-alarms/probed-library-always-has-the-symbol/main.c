// rule: unchecked-lookup
// fails: crash
// A probe has loaded the maths library, and every version of that exports the function that is then looked up. The bug
// asks for one that it lacks.
#include <dlfcn.h>

static void *maths;

static int probe(void) {
  maths = dlopen("libm.so.6", RTLD_NOW);
  return maths != 0;
}

static double side_of(double area) {
#ifdef FIXED
  double (*root)(double) = dlsym(maths, "sqrt");
#else
  double (*root)(double) = dlsym(maths, "quick_sqrt");
#endif
  return root(area); // HERE
}

int main(void) { return probe() && side_of(9) != 3; }
