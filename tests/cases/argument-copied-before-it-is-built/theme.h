#pragma once

struct Theme {
  Theme();
  int margin;
};
extern Theme default_theme;
