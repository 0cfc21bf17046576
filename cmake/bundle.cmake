# cmake -DFOLDER=... -P bundle.cmake
# Points the programs that launch/bundle has copied into FOLDER at the libraries beside it.
file(GLOB programs ${FOLDER}/hearsay*)
foreach(program ${programs})
  file(RPATH_SET FILE ${program} NEW_RPATH $ORIGIN/../lib)
endforeach()
