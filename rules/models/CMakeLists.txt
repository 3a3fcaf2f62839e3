exitlint_library(exitlint_models .)
file(GLOB builtin CONFIGURE_DEPENDS builtin/*.yml)
exitlint_embed(exitlint_models ${builtin})
target_link_libraries(exitlint_models PUBLIC exitlint_db PRIVATE PkgConfig::YAML PkgConfig::PCRE2)
