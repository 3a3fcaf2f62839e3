# {fmt}, which projects and spdlog bundle, so that its bodies count as the project's. It throws on a malformed
# format string. Those are nearly always literals, which the analysis does not read.
- match: fmt::v?print(ln)?
  unless_signature: ostream
  throws: [std::system_error, std::runtime_error, std::exception]
  because: on a short write
  overrides_body: true
  source: fwrite_fully in fmt's format-inl.h
- match: fmt::v?(format(_to(_n)?)?|formatted_size|print(ln)?|[fs]?printf)
  never_throws: true
  overrides_body: true
  source: fmt 5.2 core.h, format.h and printf.h
# From C++20 on, this checks the format string while compiling.
- match: fmt::fstring::fstring
  never_throws: true
  overrides_body: true
  source: fmt 11.2 base.h
