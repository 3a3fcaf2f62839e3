foreach(folder project index extract binary backtrace git triage gate confirm outcomes cli)
  add_subdirectory(${folder})
endforeach()
