exitlint_library(exitlint_rules engine/configurations engine/program engine/values engine/graph engine/summary engine/solver
                                engine/solver/journal engine/interpret engine/interpret/locks engine/interpret/replay
                                engine/query engine/sketch engine/threads engine/handles engine/loading engine/contention
                                engine/refute support blind views dump hang/stack hang . answers driver)
target_link_libraries(exitlint_rules PUBLIC exitlint_db exitlint_models Threads::Threads stdc++)

# pages.inc defines NAME_page for each page of docs/rules.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/rules/*.md")
exitlint_embed(exitlint_rules ${pages})
set(declarations "")
foreach(page IN LISTS pages)
  get_filename_component(id "${page}" NAME_WE)
  string(REPLACE "-" "_" name "${id}")
  string(APPEND declarations "static const char ${name}_page[] = {\n#include \"docs/rules/${id}.md.inc\"\n};\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/rules/pages.inc" CONTENT "${declarations}")
