# make            the static and shared libraries
# make demo       a C program that selects a bandwidth for the Old Faithful eruptions
# make test       every test, installing the tools that are missing; or one of the test-* below
# make bench      every feature in every language, beside the peers, which it installs
# make install    the libraries, headers, and pkg-config and CMake files

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# Exported, so that the bindings' builds share the compiled dependencies.
export CARGO_TARGET_DIR ?= $(CURDIR)/target
# Relative unless overridden, because make cannot handle a space in the checkout's path.
TARGET := $(if $(filter file,$(origin CARGO_TARGET_DIR)),target,$(CARGO_TARGET_DIR))
BUILD := $(TARGET)/c

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# As in Cargo, the first part that is not 0 marks a break.
ABI_VERSION := $(shell echo $(VERSION) | grep -Eo '^(0\.)?[0-9]+')
SONAME := libkernfold.so.$(ABI_VERSION)
STATIC := $(BUILD)/libkernfold.a
SHARED := $(BUILD)/$(SONAME)
# What Rust's standard library needs.
SYSTEM_LIBS := -lpthread -lm -ldl

MAIN_HEADERS := include/kernfold.h include/kernfold.hpp
WRAPPER_PARTS := $(wildcard include/kernfold/*.hpp)
HEADERS := $(MAIN_HEADERS) $(WRAPPER_PARTS)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror
C99 = $(CC) -std=c99 $(WARNINGS) -Iinclude $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
CXX17 = $(CXX) -std=c++17 $(WARNINGS) -Iinclude $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS)
LINK_SHARED = $(SHARED) -Wl,-rpath,'$$ORIGIN' $(SYSTEM_LIBS)
VALGRIND := valgrind --quiet --error-exitcode=1 --leak-check=full \
    --suppressions=bindings/c/tests/valgrind.supp

.PHONY: all demo header install uninstall bench bench-build mutations clean lint
.PHONY: test test-rust test-c test-mpi test-install test-r test-julia test-same-bits test-limits
.DELETE_ON_ERROR:
.NOTPARALLEL:

all: $(STATIC) $(SHARED)

# By timestamps, so that `sudo make install` after `make` needs no cargo. Cargo applies LTO only
# when asked for this library alone. It is copied because the bindings' builds write there too.
$(STATIC): Cargo.toml Cargo.lock $(shell find src) | $(BUILD)
	cargo rustc --release --locked --lib --crate-type staticlib
	cp $(TARGET)/release/libkernfold.a $@

# Linked here because cargo gives its own shared library no soname.
$(SHARED): $(STATIC) bindings/c/package/exports.map | $(BUILD)
	$(CC) -shared $(LDFLAGS) -o $@ -Wl,-soname,$(SONAME),--gc-sections,--strip-debug,-z,defs \
	    -Wl,--version-script=bindings/c/package/exports.map \
	    -Wl,--whole-archive $(STATIC) -Wl,--no-whole-archive $(SYSTEM_LIBS)

$(BUILD):
	mkdir -p $@

$(BUILD)/demo: bindings/c/demo.c $(HEADERS) $(STATIC) | $(BUILD)
	$(C99) -o $@ $< $(STATIC) $(SYSTEM_LIBS)

demo: $(BUILD)/demo
	$< < tests/data/eruptions.txt

header:
	KERNFOLD_WRITE_HEADER=1 cargo test --test header

clean:
	cargo clean

# Installing

LIB := $(DESTDIR)$(LIBDIR)
FILL := sed $(foreach name,PREFIX LIBDIR INCLUDEDIR VERSION ABI_VERSION SONAME SYSTEM_LIBS,\
    -e 's|@$(name)@|$($(name))|g')

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)/kernfold" "$(LIB)/pkgconfig" "$(LIB)/cmake/kernfold"
	install -m 644 $(MAIN_HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(WRAPPER_PARTS) "$(DESTDIR)$(INCLUDEDIR)/kernfold"
	install -m 644 $(STATIC) "$(LIB)"
	install $(SHARED) "$(LIB)/libkernfold.so.$(VERSION)"
	ln -sf libkernfold.so.$(VERSION) "$(LIB)/$(SONAME)"
	ln -sf $(SONAME) "$(LIB)/libkernfold.so"
	for file in pkgconfig/kernfold.pc cmake/kernfold/kernfold-config.cmake \
	    cmake/kernfold/kernfold-config-version.cmake; do \
	    $(FILL) "bindings/c/package/$${file##*/}.in" > "$(LIB)/$$file" && \
	    chmod 644 "$(LIB)/$$file" || exit; \
	done

uninstall:
	cd "$(DESTDIR)$(INCLUDEDIR)" && rm -f $(HEADERS:include/%=%) && rm -df kernfold
	cd "$(LIB)" && rm -rf libkernfold.a libkernfold.so $(SONAME) libkernfold.so.$(VERSION) \
	    pkgconfig/kernfold.pc cmake/kernfold

# Testing

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kernfold
JULIA_PREFIX := $(CACHE)/julia
VENV := $(CACHE)/venv
export JULIA ?= $(or $(shell command -v julia),$(JULIA_PREFIX)/bin/julia)
NEED := JULIA_PREFIX="$(JULIA_PREFIX)" VENV="$(VENV)" tests/need.sh

TEST_SOURCES := $(wildcard bindings/c/tests/*.c bindings/c/tests/*.cpp)
TEST_PROGRAMS := $(patsubst %,$(BUILD)/test-%,$(basename $(notdir $(TEST_SOURCES))))
TEST_INPUTS := bindings/c/tests/support.h $(HEADERS) $(SHARED)

$(BUILD)/test-%: bindings/c/tests/%.c $(TEST_INPUTS)
	$(C99) -o $@ $< $(LINK_SHARED)

$(BUILD)/test-%: bindings/c/tests/%.cpp $(TEST_INPUTS)
	$(NEED) c
	$(CXX17) -o $@ $< $(LINK_SHARED)

$(BUILD)/same-bits: tests/same_bits/write.c $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

$(BUILD)/refuse: tests/limits/refuse.c tests/bench/clock.h $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

$(BUILD)/bench: tests/bench/driver.c tests/bench/clock.h $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

# The R and Julia packages, built as their users build them, for scripts run under WITH_PACKAGES.
R_PACKAGE := $(TARGET)/r-library/kernfold/DESCRIPTION
JULIA_PACKAGE := bindings/julia/deps/libkernfold.so
WITH_PACKAGES := R_LIBS="$(CARGO_TARGET_DIR)/r-library" \
    JULIA_DEPOT_PATH="$(CARGO_TARGET_DIR)/julia-depot:" \
    JULIA_LOAD_PATH="$(CURDIR)/bindings/julia:@stdlib"

$(R_PACKAGE): $(STATIC) bindings/r/NAMESPACE $(wildcard bindings/r/R/* bindings/r/src/*.[ch])
	$(NEED) r
	mkdir -p $(TARGET)/r-library
	R CMD INSTALL --preclean --clean --no-docs --library=$(TARGET)/r-library bindings/r

$(JULIA_PACKAGE): $(STATIC)
	$(NEED) julia
	$(WITH_PACKAGES) "$(JULIA)" --startup-file=no bindings/julia/deps/build.jl

test: test-rust test-c test-mpi test-install test-r test-julia test-same-bits test-limits

test-rust:
	cargo test --locked

test-c: $(TEST_PROGRAMS) $(BUILD)/bench
	$(NEED) c
	$(CXX) -std=c++11 $(WARNINGS) -fsyntax-only -x c++ include/kernfold.h
	for program in $(TEST_PROGRAMS); do echo $$program; $(VALGRIND) $$program || exit; done

# Damaged stored bytes, under a memory cap. `cargo test` runs the first few thousand seeds.
MUTATIONS ?= 0..1000000
mutations:
	KERNFOLD_MUTATIONS=$(MUTATIONS) cargo test --locked --test api \
	    --config 'target."cfg(all())".runner = "prlimit --as=2000000000"' -- --nocapture mutations::

test-mpi: $(STATIC)
	$(NEED) mpi
	mpicc -std=c99 $(WARNINGS) -Iinclude $(CFLAGS) -o $(BUILD)/mpi bindings/c/examples/mpi.c \
	    $(STATIC) $(SYSTEM_LIBS)
	mpirun -n 2 $(BUILD)/mpi

test-install: all
	$(NEED) install
	tests/install/check.sh

test-r:
	$(NEED) r
	bindings/r/tools/check.sh

test-julia:
	$(NEED) julia
	bindings/julia/test/check.sh

test-same-bits: $(BUILD)/same-bits
	$(NEED) r julia
	tests/same_bits/check.sh $<

test-limits: $(BUILD)/refuse $(R_PACKAGE) $(JULIA_PACKAGE)
	$(WITH_PACKAGES) tests/limits/refuse.sh $< c r julia
	$(WITH_PACKAGES) Rscript tests/limits/leak.R
	$(WITH_PACKAGES) "$(JULIA)" --startup-file=no tests/limits/leak.jl

# Benchmarking. Each variable is a list, and all by default. For example:
# make bench JOBS="auto 2d_given" SIZES="100 1e6" DATA="normal heavy" LANGUAGES="c r python"
# PATIENCE multiplies the time spent on each case, for steadier figures.
PATIENCE ?= 1

PYTHON_TOOL := PYTHONDONTWRITEBYTECODE=1 "$(VENV)/bin/python"

bench-build: $(BUILD)/bench $(BUILD)/refuse $(R_PACKAGE) $(JULIA_PACKAGE)
	$(NEED) python
	cargo build --release --locked --example bench

bench: bench-build
	$(WITH_PACKAGES) $(PYTHON_TOOL) tests/bench/run.py $(TARGET) --jobs $(JOBS) --sizes $(SIZES) \
	    --data $(DATA) --languages $(LANGUAGES) --patience $(PATIENCE)

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(NEED) r python
	bindings/r/tools/lint.sh
	$(PYTHON_TOOL) -m ruff format --check tests/bench
	$(PYTHON_TOOL) -m ruff check tests/bench
	$(PYTHON_TOOL) -m mypy --config-file tests/bench/pyproject.toml tests/bench
