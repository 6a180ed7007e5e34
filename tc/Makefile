# SPDX-License-Identifier: GPL-2.0

# The lab asks before each run whether all is built; the built-in rules would triple that time.
MAKEFLAGS += --no-builtin-rules

# Where the objects go, with its slash; the fuzzer builds its own elsewhere.
O	:=
CFLAGS	?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -Wno-unused-parameter \
		   -Wmissing-prototypes -fPIC -fvisibility=hidden
override CPPFLAGS += -D_GNU_SOURCE -iquote . -iquote ctl -I../kernel -MMD -MP

objects	= $(patsubst %.c,$(O)%.o,$(sort $(wildcard $(1))))
LIBRARY	:= $(call objects,lib/*.c) \
	   $(patsubst ../kernel/model/%.c,$(O)lib/model-%.o,$(wildcard ../kernel/model/*.c))
PLUGIN	:= $(call objects,plugin/*.c)
CTL	:= $(call objects,ctl/*/*.c ctl/vendor/*/*.c)

all: q_lossless.so losslessctl

q_lossless.so: $(PLUGIN) liblossless.a
	$(CC) $(LDFLAGS) -shared -o $@ $^ $(LDLIBS) -lmnl

losslessctl: $(CTL) liblossless.a
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS) -lmnl -ljansson -lyaml -licui18n -licuuc

$(O)liblossless.a: $(LIBRARY)
$(O)libctl.a: $(CTL)
$(O)liblossless.a $(O)libctl.a:
	$(RM) $@
	$(AR) qcs $@ $^

$(O)%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE.c) -o $@ $<

$(O)lib/model-%.o: ../kernel/model/%.c
	@mkdir -p $(@D)
	$(COMPILE.c) -o $@ $<

clean:
	find . -name '*.[oda]' -delete
	$(RM) q_lossless.so losslessctl

-include $(patsubst %.o,%.d,$(LIBRARY) $(PLUGIN) $(CTL))

.PHONY: all clean
