cmake_minimum_required(VERSION 3.16)
project(antitb_tests CXX)

set(CMAKE_CXX_STANDARD 11)
add_compile_options(-g -Wall -Wextra -Wpedantic -Werror)
add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

find_package(antitb 0.1 REQUIRED)

add_library(threads OBJECT threads.cpp)
target_include_directories(threads PRIVATE
  $<TARGET_PROPERTY:antitb::antitb,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(threads_static $<TARGET_OBJECTS:threads>)
target_link_libraries(threads_static PRIVATE antitb::static)

add_executable(threads_shared $<TARGET_OBJECTS:threads>)
target_link_libraries(threads_shared PRIVATE antitb::antitb Threads::Threads)
