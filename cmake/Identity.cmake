# A script that writes to OUTPUT a 64-bit C literal: a hash of the files in INPUTS and of the text SALT.

foreach(input IN LISTS INPUTS)
  file(SHA256 "${input}" hash)
  string(APPEND SALT "${hash}")
endforeach()
string(SHA256 hash "${SALT}")
string(SUBSTRING "${hash}" 0 16 hash)
file(WRITE "${OUTPUT}" "0x${hash}ULL\n")
