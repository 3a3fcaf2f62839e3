foreach(folder project index extract binary backtrace git triage outcomes gate confirm cli)
  add_subdirectory(${folder})
endforeach()
