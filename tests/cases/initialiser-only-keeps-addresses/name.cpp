#include <string>

std::string name = "main window";
