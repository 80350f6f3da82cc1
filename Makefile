# The one entry to set-up, build, test, lint, benchmark and install. Dependencies go into .deps/.

MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:

BUILD ?= build
TOOLS := .deps/build
LINTERS := .deps/lint/bin
CC := $(TOOLS)/bin/x86_64-conda-linux-gnu-gcc

CPPFLAGS := -std=gnu23 -D_GNU_SOURCE -I. -isystem build/generated -isystem $(TOOLS)/include \
            --embed-dir=.deps/charts
# Without errno and traps the compiler may vectorise sqrt and branches. NaN checks still hold.
OPTIMIZE := -O3 -fopenmp-simd -fno-math-errno -fno-trapping-math -mprefer-vector-width=512
CFLAGS := $(OPTIMIZE) -g -Wall -Wextra -Wshadow -Werror -MMD -MP $(EXTRA_FLAGS)
LDFLAGS := -L$(TOOLS)/lib -Wl,-rpath,'$$ORIGIN/lib' -Wl,--as-needed $(EXTRA_FLAGS)
LDLIBS := -lmujoco -lzmq -luv -lprotobuf-c -lyaml -ljansson -lxxhash -lcrc32c -lmicrohttpd \
          -l:libxsmm.a -lopenblas -lpthread -ldl -lrt -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))
PROTOS := $(wildcard proto/*.proto)
GENERATED := $(PROTOS:%.proto=build/generated/%.pb-c.c)
PRODUCT := $(call objects,$(GENERATED) \
             $(filter-out deploy/main.c,$(call sources,common actor replay learner deploy)))

.PHONY: all train test test-sanitized browser test-integration test-cluster verify bench fuzz install package lint format clean
all: $(BUILD)/hmp $(BUILD)/render

train: $(BUILD)/hmp
	@$(BUILD)/hmp train walker-walk

test: $(BUILD)/hmp $(BUILD)/hmp-verify $(BUILD)/hmp-test
	@$(BUILD)/hmp-test

# The define leaves out a MuJoCo header that only suits a MuJoCo built with ASan itself.
SANITIZERS := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -DMUJOCO_INCLUDE_MJSAN_H_
test-sanitized:
	@$(MAKE) BUILD=build/sanitized EXTRA_FLAGS='$(SANITIZERS)' build/sanitized/hmp-test
	@CK_EXCLUDE_TAGS=system build/sanitized/hmp-test

REFERENCE ?= tests/data/reference
# Recordings may come with the models that they were made on, in a folder beside theirs.
verify: $(BUILD)/hmp-verify
	@[ ! -d '$(REFERENCE)/../models' ] || export HMP_MODELS="$${HMP_MODELS:-$(REFERENCE)/../models}"; \
	  $(BUILD)/hmp-verify '$(REFERENCE)'

browser: .deps/consumers/.installed
	@command -v chromedriver >/dev/null || tests/debian-packages.sh chromium chromium-driver

test-integration: all browser
	@.deps/consumers/bin/python -B tests/integration/run.py $(INTEGRATION)

test-cluster: package .deps/cluster/.installed
	@tests/cluster/run.sh $(CLUSTER)

# Clang builds the whole product once more, with libFuzzer's coverage.
CLANG := .deps/fuzz/bin/clang-22 --sysroot=$(TOOLS)/x86_64-conda-linux-gnu/sysroot \
         --gcc-toolchain=$(TOOLS) -target x86_64-conda-linux-gnu -B$(TOOLS)/bin
FUZZ_SECONDS ?= 600
fuzz: .deps/fuzz/.installed $(GENERATED)
	@$(MAKE) BUILD=build/fuzz CC='$(CLANG)' build/fuzz/hmp-fuzz \
	  EXTRA_FLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link -Wno-everything'
	@tests/fuzz/run.sh $(FUZZ_SECONDS) $(PARSERS)

PREFIX ?= $(HOME)/.local
install: export INTO = $(DESTDIR)$(PREFIX)
install: $(BUILD)/hmp $(BUILD)/render
	@deploy/package/install.sh "$$INTO" && echo "Installed $$INTO/bin/hmp"

package: $(BUILD)/hmp .deps/package/.installed
	@deploy/package/package.sh

bench: $(BUILD)/hmp $(BUILD)/hmp-swarm .deps/peers/.installed browser
	@.deps/peers/bin/python -B tests/bench/run.py $(BENCH)

OWN_FILES = $(shell find common actor replay learner deploy tests docs -name '$(1)')
lint: .deps/lint/.installed .deps/charts/.installed $(GENERATED)
	@echo clang-format; $(LINTERS)/clang-format --dry-run -Werror $(call OWN_FILES,*.[ch])
	$(LINTERS)/shellcheck -x .ci/run $(call OWN_FILES,*.*sh) $(call OWN_FILES,hmp-*)
	$(LINTERS)/ruff check --no-cache tests docs
	$(LINTERS)/ruff format --no-cache --check tests docs
	$(LINTERS)/mypy --strict --ignore-missing-imports --cache-dir build/mypy docs/examples
	@echo clang-tidy; echo $(call OWN_FILES,*.c) | xargs -n4 -P$$(nproc) sh -c \
	  '$(LINTERS)/clang-tidy --quiet "$$@" -- $(CPPFLAGS) -Iactor/tasks \
	     --sysroot=$(TOOLS)/x86_64-conda-linux-gnu/sysroot' clang-tidy

format: .deps/lint/.installed
	@$(LINTERS)/clang-format -i $(call OWN_FILES,*.[ch])
	@$(LINTERS)/ruff format --no-cache --quiet tests docs

clean:
	rm -rf build

.PRECIOUS: .deps/%/.installed $(GENERATED)
.deps/%/.installed: deploy/package/dependencies.txt
	@deploy/package/install-dependencies.sh $* $(@D)

build/generated/%.pb-c.c: %.proto $(TOOLS)/.installed
	@mkdir -p $(@D)
	@$(TOOLS)/bin/protoc --plugin=$(TOOLS)/bin/protoc-gen-c --c_out=build/generated $<

$(BUILD)/objects/%.o: %.c Makefile $(GENERATED)
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(call objects,deploy/monitor/page.c): .deps/charts/.installed

$(BUILD)/render: | .deps/render/.installed
	@mkdir -p $(@D)
	@ln -sfnr .deps/render $@

# Programs find libraries and task models beside themselves, so they run from any folder.
$(BUILD)/models: | .deps/models/.installed
	@mkdir -p $(@D)
	@ln -sfnr $(TOOLS)/lib $(@D)/lib
	@ln -sfnr .deps/models $@

# What a plugin compiles against.
$(BUILD)/include: | $(TOOLS)/.installed
	@mkdir -p $@
	@ln -sfnr actor/tasks/hmp_plugin.h $(TOOLS)/include/mujoco $@

$(BUILD)/hmp: $(call objects,deploy/main.c)
$(BUILD)/hmp-verify: $(call objects,$(call sources,tests/verify))
$(BUILD)/hmp-test: $(call objects,tests/main.c $(call sources,tests/unit tests/system))
$(BUILD)/hmp-test: LDLIBS += -lcheck
$(BUILD)/hmp-swarm: $(call objects,tests/bench/swarm.c)
$(BUILD)/hmp-fuzz: $(call objects,$(call sources,tests/fuzz))
$(BUILD)/hmp-fuzz: LDLIBS += -fsanitize=fuzzer
$(addprefix $(BUILD)/hmp,-verify -test -swarm -fuzz) $(BUILD)/hmp: $(PRODUCT) | $(BUILD)/models $(BUILD)/include
	@echo "link $@"
	@$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
