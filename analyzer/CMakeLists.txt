foreach(folder project index extract binary git triage cli)
  add_subdirectory(${folder})
endforeach()
