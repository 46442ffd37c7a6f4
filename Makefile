# make            the static and shared libraries
# make demo       a C program that selects a bandwidth for the Old Faithful eruptions
# make test       every test, installing the tools that are missing; or one of the test-* below
# make test-cross the C tests for Windows under wine and for Arm under qemu, with the oldest Rust
# make r-package  an R source package that holds all the Rust that it needs
# make bench      every feature in every language, beside the peers, which it installs
# make bench-targets  the part of that which the speed targets rest on, through R
# make install    the libraries, headers, and pkg-config and CMake files
#
# To cross-compile, set CC, CXX and RUST_TARGET.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# Exported, so that the bindings' builds share the compiled dependencies.
export CARGO_TARGET_DIR ?= $(CURDIR)/target
# Relative unless overridden, because make cannot handle a space in the checkout's path.
ifeq ($(CARGO_TARGET_DIR),$(CURDIR)/target)
TARGET := target
else
TARGET := $(CARGO_TARGET_DIR)
endif

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
# As in Cargo, the first part that is not 0 marks a break.
ABI_VERSION := $(shell echo $(VERSION) | grep -Eo '^(0\.)?[0-9]+')

MACHINE := $(shell $(CC) -dumpmachine)
SYSTEM := $(if $(findstring mingw,$(MACHINE)),windows,$(if $(findstring apple,$(MACHINE)),macos,elf))
include bindings/c/package/$(SYSTEM).mk

OUTPUT := $(TARGET)$(RUST_TARGET:%=/%)
BUILD := $(OUTPUT)/c
STATIC := $(BUILD)/libkernfold.a
SHARED := $(BUILD)/$(SONAME)

MAIN_HEADERS := include/kernfold.h include/kernfold.hpp
WRAPPER_PARTS := $(wildcard include/kernfold/*.hpp)
HEADERS := $(MAIN_HEADERS) $(WRAPPER_PARTS)
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror $(WARNINGS_OFF)
C99 = $(CC) -std=c99 $(WARNINGS) -Iinclude $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
CXX17 = $(CXX) -std=c++17 $(WARNINGS) -Iinclude $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS)
LINK_SHARED = $(SHARED) $(FIND_BESIDE) $(SYSTEM_LIBS)
VALGRIND := valgrind --quiet --error-exitcode=1 --leak-check=full \
    --suppressions=bindings/c/tests/valgrind.supp

SUITES := test-rust test-r test-julia test-c test-same-bits test-limits test-mpi \
    test-install-c test-install-rust test-install-r test-install-julia

.PHONY: all demo header install uninstall r-package bench bench-targets bench-build mutations clean lint
.PHONY: test ci test-c-plain test-cross $(SUITES)
.DELETE_ON_ERROR:
# Cargo and R run jobs of their own, and warn of a job server that they cannot reach.
unexport MAKEFLAGS MFLAGS
# Under this name, `make --dry-run` does not run it.
SUBMAKE := $(MAKE) --no-print-directory

all: $(STATIC) $(SHARED)

# By timestamps, so that `sudo make install` after `make` needs no cargo. Cargo applies LTO only
# when asked for this library alone. It is copied because the bindings' builds write there too.
$(STATIC): Cargo.toml Cargo.lock $(shell find src) | $(BUILD)
	cargo rustc --release --locked --lib --crate-type staticlib $(RUST_TARGET:%=--target %) $(CARGOFLAGS)
	cp $(OUTPUT)/release/libkernfold.a $@

# Linked here because cargo gives its own shared library no soname.
$(SHARED): $(STATIC) bindings/c/package/exports.map | $(BUILD)
	$(CC) -shared $(LDFLAGS) -o $@ $(SHARED_FLAGS) $(SYSTEM_LIBS)

$(BUILD):
	mkdir -p $@

$(BUILD)/demo$(EXE): bindings/c/demo.c $(HEADERS) $(STATIC) | $(BUILD)
	$(C99) -o $@ $< $(STATIC) $(SYSTEM_LIBS)

demo: $(BUILD)/demo$(EXE)
	$< < tests/data/eruptions.txt

header:
	KERNFOLD_WRITE_HEADER=1 cargo test --test header

clean:
	cargo clean

# Installing

LIB := $(DESTDIR)$(LIBDIR)
FILL := sed $(foreach name,PREFIX LIBDIR INCLUDEDIR VERSION ABI_VERSION SONAME SYSTEM_LIBS \
    SHARED_PATH IMPORT_LIBRARY,-e 's|@$(name)@|$($(name))|g')

install: all
	install -d "$(DESTDIR)$(INCLUDEDIR)/kernfold" "$(LIB)/pkgconfig" "$(LIB)/cmake/kernfold"
	install -m 644 $(MAIN_HEADERS) "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(WRAPPER_PARTS) "$(DESTDIR)$(INCLUDEDIR)/kernfold"
	install -m 644 $(STATIC) "$(LIB)"
	install -d "$$(dirname "$(DESTDIR)$(SHARED_PATH)")"
	install $(SHARED) "$(DESTDIR)$(SHARED_PATH)"
	$(INSTALL_EXTRAS)
	for file in pkgconfig/kernfold.pc cmake/kernfold/kernfold-config.cmake \
	    cmake/kernfold/kernfold-config-version.cmake; do \
	    $(FILL) "bindings/c/package/$${file##*/}.in" > "$(LIB)/$$file" && \
	    chmod 644 "$(LIB)/$$file" || exit; \
	done

uninstall:
	cd "$(DESTDIR)$(INCLUDEDIR)" && rm -f $(HEADERS:include/%=%) && rm -df kernfold
	cd "$(LIB)" && rm -rf libkernfold.a $(SHARED_EXTRAS) pkgconfig/kernfold.pc cmake/kernfold
	rm -f "$(DESTDIR)$(SHARED_PATH)"

# Testing

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kernfold
JULIA_PREFIX := $(CACHE)/julia
VENV := $(CACHE)/venv
export JULIA ?= $(or $(shell command -v julia),$(JULIA_PREFIX)/bin/julia)
RUST_VERSION := $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
OLDEST_RUST := $(CACHE)/rust-$(RUST_VERSION)
NEED := JULIA_PREFIX="$(JULIA_PREFIX)" VENV="$(VENV)" OLDEST_RUST="$(OLDEST_RUST)" \
    RUST_VERSION=$(RUST_VERSION) tests/need.sh

# The crate is optimised once, and the packages' tests use that library. A test of building
# itself goes unoptimised, which takes a quarter of the time.
PREBUILT := KERNFOLD_STATIC_LIBRARY="$(abspath $(STATIC))" \
    KERNFOLD_SHARED_LIBRARY="$(abspath $(SHARED))"
UNOPTIMISED := CARGO_TARGET_DIR="$(CARGO_TARGET_DIR)/unoptimised" \
    CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off

TEST_SOURCES := $(wildcard bindings/c/tests/*.c bindings/c/tests/*.cpp)
TEST_PROGRAMS := $(patsubst %,$(BUILD)/test-%$(EXE),$(basename $(notdir $(TEST_SOURCES))))
TEST_INPUTS := bindings/c/tests/support.h $(HEADERS) $(SHARED)

$(BUILD)/test-%$(EXE): bindings/c/tests/%.c $(TEST_INPUTS)
	$(C99) -o $@ $< $(LINK_SHARED)

$(BUILD)/test-%$(EXE): bindings/c/tests/%.cpp $(TEST_INPUTS)
	$(CXX17) -o $@ $< $(LINK_SHARED)

$(BUILD)/same-bits: tests/same_bits/write.c $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

$(BUILD)/refuse: tests/limits/refuse.c tests/bench/clock.h $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

BENCH_DRIVERS := $(BUILD)/bench $(BUILD)/bench-cpp

$(BUILD)/bench: tests/bench/driver.c $(wildcard tests/bench/*.h) $(TEST_INPUTS)
	$(C99) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

$(BUILD)/bench-cpp: tests/bench/driver.cpp $(wildcard tests/bench/*.h) $(TEST_INPUTS)
	$(CXX17) -Ibindings/c/tests -o $@ $< $(LINK_SHARED)

# The R and Julia packages, for scripts run under WITH_PACKAGES. R runs the same cargo command as
# above, which has nothing left to do.
R_PACKAGE := $(TARGET)/r-library/kernfold/DESCRIPTION
JULIA_PACKAGE := bindings/julia/deps/libkernfold.so
WITH_PACKAGES := R_LIBS="$(CARGO_TARGET_DIR)/r-library" \
    JULIA_DEPOT_PATH="$(CARGO_TARGET_DIR)/julia-depot:" \
    JULIA_LOAD_PATH="$(CURDIR)/bindings/julia:@stdlib"

$(R_PACKAGE): $(STATIC) bindings/r/NAMESPACE $(wildcard bindings/r/R/* bindings/r/src/*.[ch])
	$(NEED) r
	mkdir -p $(TARGET)/r-library
	R CMD INSTALL --preclean --clean --no-docs --library=$(TARGET)/r-library bindings/r

$(JULIA_PACKAGE): $(SHARED)
	$(NEED) julia
	$(WITH_PACKAGES) $(PREBUILT) "$(JULIA)" --startup-file=no bindings/julia/deps/build.jl

R_TARBALL := $(TARGET)/kernfold_$(VERSION).tar.gz

# R installs the package to build its vignettes, and takes the library for that.
r-package: $(STATIC)
	$(NEED) r
	$(PREBUILT) bindings/r/tools/build.sh $(R_TARBALL)

# Most suites keep one core busy, so two run at a time. The tools are installed first.
TOGETHER := --jobs=2 --output-sync=target --keep-going

test:
	$(NEED) c install mpi r julia
	$(SUBMAKE) $(TOGETHER) $(SUITES)

ci:
	$(NEED) c install mpi r julia python cross
	$(SUBMAKE) $(TOGETHER) demo test-cross $(SUITES) lint

test-rust:
	cargo test --locked

# Runs every C and C++ test under the command given, and fails at the end if any did.
run_each = failed=; for program in $(TEST_PROGRAMS); do \
    echo $$program; $(1) $$program || failed="$$failed $$program"; \
    done; test -z "$$failed" || { echo "failed:$$failed"; exit 1; }

# Without valgrind, which emulates neither floating-point traps nor every system. RUN is an emulator.
test-c-plain: $(TEST_PROGRAMS)
	@$(call run_each,$(RUN))

test-c: $(SHARED)
	$(NEED) c
	$(SUBMAKE) test-c-plain $(BENCH_DRIVERS)
	$(CXX) -std=c++11 $(WARNINGS) -fsyntax-only -x c++ include/kernfold.h
	@echo Under valgrind; $(call run_each,$(VALGRIND))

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

test-install-c: all
	$(NEED) install
	tests/install/c.sh

test-install-rust:
	$(NEED) install
	$(UNOPTIMISED) tests/install/rust.sh

test-install-r: r-package
	$(UNOPTIMISED) $(PREBUILT) tests/install/r.sh $(R_TARBALL)

test-install-julia: $(SHARED)
	$(NEED) julia
	$(UNOPTIMISED) $(PREBUILT) tests/install/julia.sh

test-r: r-package
	$(PREBUILT) bindings/r/tools/check.sh $(R_TARBALL)

test-julia: $(JULIA_PACKAGE)
	bindings/julia/test/check.sh

test-same-bits: $(BUILD)/same-bits $(R_PACKAGE) $(JULIA_PACKAGE)
	$(WITH_PACKAGES) tests/same_bits/check.sh $<

test-limits: $(BUILD)/refuse $(R_PACKAGE) $(JULIA_PACKAGE)
	$(WITH_PACKAGES) tests/limits/refuse.sh $< c r julia
	$(WITH_PACKAGES) Rscript tests/limits/leak.R
	$(WITH_PACKAGES) "$(JULIA)" --startup-file=no tests/limits/leak.jl

# Other systems. These use the oldest Rust that Cargo.toml allows, and so they test that too.
SYSTEMS ?= types arm windows
test-cross:
	$(NEED) cross
	"$(OLDEST_RUST)/bin/actionlint" .github/workflows/*.yml
	$(UNOPTIMISED) CARGO_TARGET_DIR=$(TARGET)/cross PATH="$(OLDEST_RUST)/bin:$$PATH" \
	    tests/cross/check.sh $(SYSTEMS)

# Benchmarking. Each variable is a list, and all by default. For example:
# make bench JOBS="auto 2d_given" SIZES="100 1e6" DATA="normal heavy" LANGUAGES="c r python"
# JOBS=calls chooses the calls of tests/bench/calls.R.
# PATIENCE multiplies the time spent on each case, for steadier figures.
PATIENCE ?= 1

PYTHON_TOOL := PYTHONDONTWRITEBYTECODE=1 "$(VENV)/bin/python"

bench-build: $(BENCH_DRIVERS) $(BUILD)/refuse $(R_PACKAGE) $(JULIA_PACKAGE)
	$(NEED) python peers
	cargo build --release --locked --example bench

bench: bench-build
	$(WITH_PACKAGES) $(PYTHON_TOOL) tests/bench/run.py $(TARGET) --jobs $(JOBS) --sizes $(SIZES) \
	    --data $(DATA) --languages $(LANGUAGES) --patience $(PATIENCE) $(BRIEF)

bench-targets: LANGUAGES = r python sum
bench-targets: BRIEF = --brief
bench-targets: bench

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(NEED) r python
	bindings/r/tools/lint.sh
	$(PYTHON_TOOL) -m ruff format --check tests/bench
	$(PYTHON_TOOL) -m ruff check tests/bench
	$(PYTHON_TOOL) -m mypy --config-file tests/bench/pyproject.toml tests/bench
