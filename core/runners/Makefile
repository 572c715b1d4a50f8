# Builds $(OUT)/netsuite-runner. Run it from the root of the source tree:
#     make -f core/runners/Makefile -j8 MPI=1 CC=mpicc OUT=.
# MPI=1 takes an MPI compiler as CC; without it the ranks are threads. VERBS=1 or VERBS= overrides the search
# for libibverbs. CFLAGS, CPPFLAGS, LDFLAGS and LDLIBS pass through.
OUT ?= .
CFLAGS ?= -O2

ifeq ($(origin VERBS),undefined)
VERBS := $(shell echo 'int main(void) { return !ibv_get_device_list(0); }' | \
	$(CC) $(CPPFLAGS) -include infiniband/verbs.h -x c - $(LDFLAGS) -o /dev/null -libverbs 2>/dev/null && echo 1)
endif

FLAGS := -std=c11 -D_GNU_SOURCE -Icore -pthread -DNSR_RUNNER $(if $(MPI),-DNSR_HAVE_MPI) \
	$(if $(VERBS),-DNSR_HAVE_VERBS) $(CPPFLAGS) $(CFLAGS)
LIBS := $(LDLIBS) $(if $(VERBS),-libverbs) -ldl -lm
OBJECTS := $(patsubst %.c,$(OUT)/obj/%.o,$(sort $(wildcard core/runners/*.c core/runners/*/*.c)))
MAIN := $(OUT)/obj/cmd/netsuite-runner/main.o

.DELETE_ON_ERROR:
.PHONY: FORCE

$(OUT)/netsuite-runner: $(MAIN) $(OBJECTS)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# For tests.
$(OUT)/librunner.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(OUT)/obj/%.o: %.c $(OUT)/libraries
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -MMD -MP -c -o $@ $<

# Rewritten only when it differs, so that gaining or losing a library causes a rebuild.
$(OUT)/libraries: FORCE
	@mkdir -p $(@D); echo 'mpi=$(MPI) verbs=$(VERBS)' | cmp -s - $@ || echo 'mpi=$(MPI) verbs=$(VERBS)' >$@

-include $(OBJECTS:.o=.d) $(MAIN:.o=.d)
