foreach(folder project index extract binary git triage gate cli)
  add_subdirectory(${folder})
endforeach()
