#include "runtime.hpp"

#include <cstdio>
#include <cstdlib>
#include <sstream>

static Op parseOp(const std::string &word)
{
    if (word == "double")
        return Op::Double;
    if (word == "negate")
        return Op::Negate;
    if (word == "trap")
        return Op::Trap;
    std::fprintf(stderr, "kiln: unknown operation '%s'\n", word.c_str());
    std::exit(EXIT_FAILURE);
}

class JitCompiler : public Compiler
{
  public:
    Kernel compile(const std::string &source) override
    {
        Kernel kernel;
        std::istringstream words(source);
        for (std::string word; words >> word;)
            kernel.push_back(parseOp(word));
        return kernel;
    }
};

std::unique_ptr<Compiler> makeCompiler()
{
    return std::make_unique<JitCompiler>();
}
