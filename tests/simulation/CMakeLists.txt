find_package(Boost REQUIRED COMPONENTS context CONFIG)
add_compile_options(-O1)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(simulator OBJECT ${sources} ../core/samples.cpp)
target_link_libraries(simulator PUBLIC penstock_core Boost::context)

add_executable(simulation)
target_link_libraries(simulation PRIVATE simulator)
add_test(NAME simulation COMMAND simulation 0 1000)
add_dependencies(tests simulation)

# without(NAME FILE OLD NEW [OLD NEW]...) links the simulation with a copy of one file of core/ that
# lacks a protection, and tests that some seed then fails.
function(without name file)
  set(original ${PROJECT_SOURCE_DIR}/core/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  while(ARGN)
    list(POP_FRONT ARGN old new)
    string(REPLACE "${old}" "${new}" text "${text}")
  endwhile()
  file(CONFIGURE OUTPUT without_${name}.cpp CONTENT "${text}" @ONLY)
  add_executable(simulation_without_${name} ${CMAKE_CURRENT_BINARY_DIR}/without_${name}.cpp)
  target_compile_options(simulation_without_${name} PRIVATE -w)
  target_link_libraries(simulation_without_${name} PRIVATE simulator)
  add_test(NAME simulation_without_${name} COMMAND simulation_without_${name} 0 3000)
  set_tests_properties(simulation_without_${name} PROPERTIES PASS_REGULAR_EXPRESSION "seed [0-9]+ failed")
  add_dependencies(tests simulation_without_${name})
endfunction()

without(fencing fencing.cpp "replaced.insert(owner)" "continue")
without(displacement table_write.cpp
        "store_->remove_rows(*target_, plan.displaced)" "0" "members.size() > 1" "false")
without(wait partition.cpp ") >= offsets.end" ") >= 0")
without(gate newcomer_gate.cpp "is_new && partition.number > 0" "false")
without(doubt coordinator.cpp "trouble.cause == outage::kind::disconnected" "false")
