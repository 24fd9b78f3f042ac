# Builds and installs the C library on Linux and other ELF systems.
#   make && make install PREFIX=/usr/local
#   make check TABLES=DIR    tests an installed copy; needs the tables of up to three men

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
# Its own, because a build of the whole workspace leaves a library with the GPL features.
CARGO_TARGET_DIR ?= ../../target/c
export CARGO_TARGET_DIR

BUILT = $(CARGO_TARGET_DIR)/release
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# Its argument is how the file says PREFIX in terms of its own place, which MOVABLE=yes asks for.
FILL = sed -e 's|@VERSION@|$(VERSION)|' -e 's|@LIBDIR@|$(if $(MOVABLE),$1/lib,$(LIBDIR))|' \
	-e 's|@INCLUDEDIR@|$(if $(MOVABLE),$1/include,$(INCLUDEDIR))|'
CBINDGEN = cbindgen --quiet --config cbindgen.toml src/lib.rs

.PHONY: all install header check-header check

all:
	$(CARGO) build --release --package antitb-c

# It does not build, so that `sudo make install` needs no Rust toolchain.
install:
	@case "$(LIBDIR)" in /*) ;; *) echo "PREFIX must be an absolute path" >&2; exit 2 ;; esac
	@test -f "$(BUILT)/libantitb_c.a" || { echo "run make first" >&2; exit 2; }
	install -d "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(LIBDIR)/cmake/antitb"
	install -m 644 include/antitb.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 "$(BUILT)/libantitb_c.a" "$(DESTDIR)$(LIBDIR)/libantitb.a"
	install -m 755 "$(BUILT)/libantitb_c.so" "$(DESTDIR)$(LIBDIR)/libantitb.so.0"
	ln -sf libantitb.so.0 "$(DESTDIR)$(LIBDIR)/libantitb.so"
	$(call FILL,$${pcfiledir}/../..) packaging/antitb.pc.in > "$(DESTDIR)$(LIBDIR)/pkgconfig/antitb.pc"
	$(call FILL,$${CMAKE_CURRENT_LIST_DIR}/../../..) packaging/antitb-config.cmake.in > "$(DESTDIR)$(LIBDIR)/cmake/antitb/antitb-config.cmake"
	$(FILL) packaging/antitb-config-version.cmake.in > "$(DESTDIR)$(LIBDIR)/cmake/antitb/antitb-config-version.cmake"

header:
	$(CBINDGEN) --output include/antitb.h

check-header:
	$(CBINDGEN) | diff include/antitb.h -

WORK = $(CARGO_TARGET_DIR)/c-tests
FLAGS = -std=c99 -g -Wall -Wextra -Wpedantic -Werror -Wl,-rpath,"$(LIBDIR)"
PKG = $$(PKG_CONFIG_PATH="$(LIBDIR)/pkgconfig" pkg-config --cflags --libs antitb)

check:
	rm -rf "$(WORK)" && mkdir -p "$(WORK)/damaged"
	head -c 40 "$(TABLES)/KvK.wdl" > "$(WORK)/damaged/KvK.wdl"
	$(CC) $(FLAGS) examples/probe.c $(PKG) -o "$(WORK)/probe"
	"$(WORK)/probe" "$(TABLES)" "8/8/8/8/8/3K4/8/4k3 w" | grep 'wdl 2, dtz 2'
	$(CC) $(FLAGS) tests/api.c $(PKG) -o "$(WORK)/api"
	valgrind --quiet --error-exitcode=1 --leak-check=full "$(WORK)/api" "$(TABLES)" "$(WORK)/damaged" ../../tests/fixtures/dtw-v1
	cmake -S tests -B "$(WORK)/cmake" -DCMAKE_PREFIX_PATH="$(PREFIX)" --log-level=WARNING
	cmake --build "$(WORK)/cmake"
	"$(WORK)/cmake/threads_static" "$(TABLES)"
	"$(WORK)/cmake/threads_shared" "$(TABLES)"
