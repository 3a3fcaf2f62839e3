foreach(folder project index extract binary git triage outcomes gate cli)
  add_subdirectory(${folder})
endforeach()
