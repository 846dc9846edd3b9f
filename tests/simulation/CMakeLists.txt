find_package(Boost REQUIRED COMPONENTS context CONFIG)
add_compile_options(-O1)

file(GLOB sources CONFIGURE_DEPENDS *.cpp pair/*.cpp)
add_library(simulator OBJECT ${sources} ../core/samples.cpp)
target_link_libraries(simulator PUBLIC penstock_core Boost::context)

add_executable(simulation)
target_link_libraries(simulation PRIVATE simulator)
add_test(NAME simulation COMMAND simulation 0 1000)
add_test(NAME simulation_pair COMMAND simulation pair 0 500)
add_dependencies(tests simulation)

# without(NAME FILE OLD NEW [OLD NEW]...) links the simulation with a copy of one file of core/ that
# lacks a protection, and tests that one of the `seeds` then fails.
function(without name file)
  set(original ${PROJECT_SOURCE_DIR}/core/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  math(EXPR last "${ARGC} - 1")
  foreach(old RANGE 2 ${last} 2) # Not through ARGN, which splits at semicolons.
    math(EXPR new "${old} + 1")
    string(REPLACE "${ARGV${old}}" "${ARGV${new}}" text "${text}")
  endforeach()
  file(CONFIGURE OUTPUT without_${name}.cpp CONTENT "${text}" @ONLY)
  add_executable(simulation_without_${name} ${CMAKE_CURRENT_BINARY_DIR}/without_${name}.cpp)
  target_compile_options(simulation_without_${name} PRIVATE -w)
  target_link_libraries(simulation_without_${name} PRIVATE simulator)
  add_test(NAME simulation_without_${name} COMMAND simulation_without_${name} ${seeds})
  set_tests_properties(simulation_without_${name} PROPERTIES PASS_REGULAR_EXPRESSION "seed [0-9]+ failed")
  add_dependencies(tests simulation_without_${name})
endfunction()

set(seeds 0 3000)
without(fencing fencing.cpp "replaced.insert(owner)" "continue")
without(displacement table_write.cpp
        "store_->remove_rows(*target_, plan.displaced)" "0" "members.size() > 1" "false")
without(wait partition.cpp ") >= offsets.end" ") >= 0")
without(gate newcomer_gate.cpp "is_new && partition.number > 0" "false")
without(doubt coordinator.cpp "trouble.cause == outage::kind::disconnected" "false")

set(seeds pair 0 3000)
without(copy_claims loading.cpp "!lock_claims(store, terms.claims).empty()" "false")
without(careful_copy loading.cpp "guard->state.epoch > 0" "false")
without(second_read recheck.cpp "!agree(found, again, entry.first)" "false")
without(repair_guard recheck.cpp "!leave_out_guarded(*guard, changes, keys)" "false")
without(echo_filter gatekeeper.cpp "return ruling::foreign" "return ruling::applies")
without(repeated_echoes unpacker.cpp "is_coloured && terms->owner != tenure::by_bucket" "is_coloured")
without(settled_gate offset_window.cpp "passage_ = oldest.passage" ""
        "found->second.passage = passage" "passage_ = passage")
without(drain switchover.cpp "crew_->await_marker(last_.from(), epoch)" "false")
without(seal switchover.cpp "await_quiet(last_.sequence)" "")
without(open_marker switchover.cpp "state());\n    reopen(last_.from())"
        "{last_.sequence - 1, last_.moved});\n    reopen(last_.from())")
without(recovery switchover.cpp "last_.step == committed" "false")
