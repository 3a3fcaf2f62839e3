#include "theme.h"

Theme::Theme() : margin(8) {}
Theme default_theme;
