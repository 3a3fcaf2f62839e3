foreach(folder project index extract binary backtrace git triage outcomes gate cli)
  add_subdirectory(${folder})
endforeach()
