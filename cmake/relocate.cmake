# cmake -DPREFIX=... -DFROM=... -P relocate.cmake
# Hearsay was built against environments in the folder FROM, and installed into PREFIX, a copy of one of them. The
# others' copies are beside it. This points what was installed at the copies.
cmake_path(GET PREFIX PARENT_PATH to)
cmake_path(GET PREFIX FILENAME name)

set(program ${PREFIX}/libexec/hearsay)
file(READ_ELF ${program} RPATH rpath RUNPATH runpath)
# The new path must fit in the old one's place, which an absolute one might not.
string(REPLACE ${FROM}/${name} $ORIGIN/.. folders "${rpath}${runpath}")
string(REPLACE ${FROM} $ORIGIN/../.. folders "${folders}")
list(JOIN folders : folders)
file(RPATH_SET FILE ${program} NEW_RPATH ${folders})

set(config ${PREFIX}/lib/cmake/hearsay/hearsay-config.cmake)
file(READ ${config} text)
string(REPLACE ${FROM} ${to} text "${text}")
file(WRITE ${config} "${text}")
