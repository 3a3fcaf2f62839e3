/* The keys of .exitlint.yml. */
#pragma once

#include "analyzer/cli/config/config.h"

/* Fills in `config`, which has its defaults and its folder. The document must outlive it. */
bool config_read(Config *config, const Node *root, GError **error);
