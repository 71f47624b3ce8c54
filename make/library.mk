# The library and the program. New sources and kernel sets are found by their names.

SOURCES := $(filter-out backends/cpu/%,$(wildcard \
	$(foreach folder,primitives core backends problems api studies,$(folder)/*.c $(folder)/*/*.c)))
KERNEL_SETS := $(patsubst %_kernels.h,%,$(notdir $(wildcard events/*/*_kernels.h)))

KERNEL_OBJECTS := $(foreach set,$(KERNEL_SETS),\
	$(TARGETS:%=$(BUILD)/vector_loops/$(set).%.o) $(TARGETS:%=$(BUILD)/scalar_loops/$(set).%.o))
CUDA_OBJECTS := $(if $(CUDA_LIBS),$(BUILD)/primitives/cuda.o $(KERNEL_SETS:%=$(BUILD)/cuda/%.o))
OBJECTS := $(CUDA_OBJECTS) $(KERNEL_OBJECTS) $(SOURCES:%.c=$(BUILD)/%.o)
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard cli/*.c))

# $(call kernel_set,SET,TARGET): the macros that make one instance of a kernel set.
kernel_set = -DCV_KERNELS='"$(wildcard events/*/$(1)_kernels.h)"' -DCV_TABLE=cv_$(1)_$(2)
say = @mkdir -p $(@D) && echo "  $(1) $@"
Q := $(if $(V),,@)

# Rewritten only when the flags change, so that everything is then built again.
.PHONY: always
$(BUILD)/flags: always
	@tools/dependencies check build
	@mkdir -p $(@D) && echo '$(CC) $(ALL_CFLAGS) $(VECTOR_FLAGS) $(NVCC_FLAGS) $(LDFLAGS)' \
		'$(foreach target,$(TARGETS),$(TARGET_FLAGS.$(target)) $(VECTOR_FLAGS.$(target)))' >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/%.o: %.c $(BUILD)/flags
	$(call say,CC)
	$(Q)$(CC) $(ALL_CFLAGS) -c $< -o $@

# The stem is SET.TARGET. Tracking variables for a debugger would double the time that these take.
LINES_ONLY := $(if $(filter -g,$(CFLAGS)),-g1)
cpu_instance = $(LINES_ONLY) $(TARGET_FLAGS$(suffix $*)) $(call kernel_set,$(basename $*),$(subst .,,$(suffix $*)))

$(BUILD)/vector_loops/%.o: backends/cpu/vector_loops.c $(BUILD)/flags
	$(call say,CC)
	@rm -f $(@:.o=.vec)
	$(Q)$(CC) $(ALL_CFLAGS) $(VECTOR_FLAGS) $(VECTOR_FLAGS$(suffix $*)) $(cpu_instance) \
		$(call vector_report,$(@:.o=.vec)) -c $< -o $@

$(BUILD)/scalar_loops/%.o: backends/cpu/scalar_loops.c $(BUILD)/flags
	$(call say,CC)
	$(Q)$(CC) $(ALL_CFLAGS) $(cpu_instance) -c $< -o $@

$(BUILD)/%.o: %.cu $(BUILD)/flags
	$(call say,NVCC)
	$(Q)$(NVCC) $(NVCC_FLAGS) -c $< -o $@

$(BUILD)/cuda/%.o: backends/cuda/kernels.cu $(BUILD)/flags
	$(call say,NVCC)
	$(Q)$(NVCC) $(NVCC_FLAGS) $(call kernel_set,$*,cuda) -c $< -o $@

$(BUILD)/libconvoy.a: $(OBJECTS)
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) rcs $@ $^

SONAME := libconvoy.so.$(firstword $(subst ., ,$(VERSION)))
$(BUILD)/libconvoy.so: $(OBJECTS)
	$(call say,LINK)
	$(Q)$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--exclude-libs,ALL $^ $(LIBS) -o $@
	@ln -sf libconvoy.so $(BUILD)/$(SONAME)

$(BUILD)/convoy: $(CLI_OBJECTS) $(BUILD)/libconvoy.a
	$(call say,LINK)
	$(Q)$(LINK) $^ $(LIBS) -o $@

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
